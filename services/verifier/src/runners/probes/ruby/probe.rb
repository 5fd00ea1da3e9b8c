# Every Ruby loads this through RUBYOPT. It requires nothing, since a gem that is loaded before Bundler may clash with
# the project's version of it.
module CountersignProbe
  RUN = '/countersign/run'.freeze
  # Tests replace File and its methods with doubles.
  OPEN = File.method(:open)
  NAME = Module.instance_method(:name)

  class << self
    def observe(fields)
      line = fields.map { |key, value| %("#{key}":#{value.is_a?(Float) ? value : %("#{escape(value.to_s[0, 4000])}")}) }.join(',')
      OPEN.call("#{RUN}/out/observations", 'ab') { |file| file.write("\n{#{line}}\n") }
    end

    # Reports a runner's start, unless a test has started it. lineage.ts keeps the same marks.
    def start(runner, owner)
      marks = marks_of(Process.pid)
      return if marks.any? { |mark| File.exist?(mark) }

      @runner, @owner, @mark, @folder = runner, owner, marks.first, Dir.pwd
      File.write(@mark, runner)
      observe(kind: 'started', runner: runner)
    end

    def finish(owner)
      return unless heard?(owner)

      observe(kind: 'finished', runner: @runner)
      @owner = nil
      File.delete(@mark)
    end

    def heard?(owner)
      defined?(@owner) && @owner.equal?(owner)
    end

    def result(file, name, status, message, seconds)
      observe(kind: 'test', unit: unit_of(file), name: name, status: status, message: message)
      observe(kind: 'took', unit: unit_of(file), ms: seconds.to_f * 1000)
    end

    def unit_of(file)
      File.expand_path(file.to_s, @folder).sub(%r{\A/workspace/}, '')
    end

    def chosen_units
      File.read("#{RUN}/units", encoding: 'UTF-8').split("\n")
    end

    private

    def escape(text)
      text = text.dup.force_encoding('UTF-8') if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
      text.encode('UTF-8', invalid: :replace, undef: :replace).scrub.gsub(/["\\\x00-\x1f]/) { |c| format('\u%04x', c.ord) }
    end

    def marks_of(pid)
      return [] if pid.zero?

      fields = File.binread("/proc/#{pid}/stat").rpartition(')').last.split
      ["#{RUN}/out/runner-#{pid}-#{fields[19]}", *marks_of(fields[1].to_i)]
    end
  end

  module RSpecRunner
    # RSpec's reporter sums up even when something calls `exit`, so only a return from here is an end.
    def run(*)
      CountersignProbe.start('RSpec', configuration)
      super.tap { CountersignProbe.finish(configuration) }
    end

    def run_specs(groups)
      configuration.backtrace_exclusion_patterns << Regexp.new(Regexp.escape(__FILE__))
      units = CountersignProbe.heard?(configuration) ? CountersignProbe.chosen_units : []
      super(groups.select { |group| units.empty? || units.include?(CountersignProbe.unit_of(group.metadata[:rerun_file_path])) })
    end
  end

  module RSpecReporter
    def example_finished(example)
      if CountersignProbe.heard?(@configuration)
        group = example.example_group
        # An example without words of its own is described by its matcher, and so differently when it fails before that.
        title = example.metadata[:description_args].empty? ? "example #{group.examples.index(example).to_i + 1}" : example.description
        name = [*group.parent_groups.reverse.map(&:description), title].join(' > ')
        status = { passed: 'passed', pending: 'skipped' }.fetch(example.execution_result.status, 'failed')
        error = example.execution_result.exception
        message = error && "#{error.class}: #{error.message}"
        CountersignProbe.result(example.metadata[:rerun_file_path], name, status, message, example.execution_result.run_time)
      end
      super
    end

    # After a file that does not load, RSpec runs none of the others either.
    def notify_non_example_exception(error, context)
      message = "#{context}\n#{error.class}: #{error.message}"
      CountersignProbe.observe(kind: 'broken', unit: '', message: message) if CountersignProbe.heard?(@configuration)
      super
    end

    def fail_fast_limit_met?
      !CountersignProbe.heard?(@configuration) && super
    end
  end

  module MinitestReporter
    def start
      CountersignProbe.start('Minitest', self)
      super
    end

    def record(result)
      if CountersignProbe.heard?(self) && result.respond_to?(:source_location)
        # A spec's method is numbered by its place in the file.
        name = "#{result.klass} > #{result.name.sub(/\Atest_\d{4}_/, '')}"
        status = result.skipped? ? 'skipped' : result.passed? ? 'passed' : 'failed'
        CountersignProbe.result(result.source_location.first, name, status, result.failure && result.failure.message, result.time)
      end
      super
    end

    def report
      super.tap { CountersignProbe.finish(self) }
    end
  end

  HOOKS = {
    'RSpec::Core::Runner' => RSpecRunner,
    'RSpec::Core::Reporter' => RSpecReporter,
    'Minitest::CompositeReporter' => MinitestReporter
  }.freeze

  TracePoint.trace(:class) do |point|
    hook = HOOKS[NAME.bind(point.self).call]
    point.self.prepend(hook) if hook
  end
end
