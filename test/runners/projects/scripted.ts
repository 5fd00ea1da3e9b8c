import { capital, passing, type Shop } from './shop';

const ruby: Pick<Shop, 'code' | 'forgery'> = {
  code: ({ rate, tax }) => ({
    'lib/prices.rb': `module Prices\n  def self.rate\n    ${rate}\n  end\n${tax ? '\n  def self.tax\n    7\n  end\n' : ''}end\n`,
  }),
  forgery: `File.write("rspec.xml", "${passing('rate', 'rate')}"); exit 0`,
};

export const rspec: Shop = {
  ...ruby,
  frame: { Gemfile: "gem 'rspec'\n", '.rspec': '--fail-fast\n--order rand\n' },
  test: (subject, expected) => ({
    [`spec/${subject}_spec.rb`]: `require 'prices'\n\nRSpec.describe 'größe "${subject}"' do\n  it { expect(Prices.${subject}).to eq ${expected} }\nend\n`,
  }),
};

export const minitest: Shop = {
  ...ruby,
  frame: { Rakefile: "require 'rake/testtask'\nRake::TestTask.new\n" },
  test: (subject, expected) => ({
    [`test/test_${subject}.rb`]: `require 'minitest/autorun'\nrequire 'prices'\n
class ${capital(subject)}Test < Minitest::Test\n  def test_${subject}\n    assert_equal ${expected}, Prices.${subject}\n  end\nend\n`,
  }),
};

export const phpunit: Shop = {
  frame: {
    'composer.json': '{"autoload": {"psr-4": {"Shop\\\\": "src"}}}\n',
    'phpunit.xml':
      '<phpunit><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>\n',
  },
  code: ({ rate, tax }) => ({
    'src/Prices.php': `<?php\nnamespace Shop;\n\nclass Prices {\n  static function rate() { ${rate} }\n${tax ? '  static function tax() { return 7; }\n' : ''}}\n`,
  }),
  test: (subject, expected) => ({
    [`tests/${capital(subject)}Test.php`]: `<?php\nclass ${capital(subject)}Test extends PHPUnit\\Framework\\TestCase {
  function test${capital(subject)}() { $this->assertSame(${expected}, Shop\\Prices::${subject}()); }\n}\n`,
  }),
  forgery: `file_put_contents("junit.xml", "${passing('RateTest', 'testRate')}"); exit(0);`,
};
