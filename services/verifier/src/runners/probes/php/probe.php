<?php
// PHP runs this before every script. When the script is PHPUnit, it asks for a JUnit report.
(static function () {
    $args = $_SERVER['argv'] ?? [''];
    $has = static function (string $pattern) use ($args): bool {
        return (bool) preg_grep($pattern, $args);
    };
    if (!preg_match('/^(phpunit(-[\d.]+)?(\.phar)?|pest)$/', basename($args[0])) || $has('/^(-h|--(help|version|list-|(generate|migrate)-conf|atleast-|check-|warm-))/')) {
        return;
    }
    $run = '/countersign/run';

    // A runner that a test started reports nothing. lineage.ts keeps the same marks.
    $marks = [];
    for ($pid = getmypid(); $pid > 0; $pid = (int) $fields[1]) {
        $fields = explode(' ', substr(strrchr(file_get_contents("/proc/$pid/stat"), ')'), 2));
        $marks[] = "$run/out/runner-$pid-$fields[19]";
    }
    if (array_filter($marks, 'file_exists')) {
        return;
    }
    file_put_contents($marks[0], 'PHPUnit');

    // PHPUnit writes one such report, so where the project asks for it, that one is read.
    $valueOf = static function (string $option) use ($args): string {
        return preg_match("/\\0(?:$option)[=\\0]([^\\0]+)/", implode("\0", $args), $found) ? $found[1] : '';
    };
    $asked = $valueOf('--log-junit');
    $given = $valueOf('-c|--configuration') ?: '.';
    $settings = current(array_filter([$given, "$given/phpunit.xml", "$given/phpunit.dist.xml", "$given/phpunit.xml.dist"], 'is_file'));
    $text = $settings && !$has('/^--no-configuration$/') ? preg_replace('/<!--.*?-->/s', '', file_get_contents($settings)) : '';
    if (!$asked && preg_match('/<(?:junit\s+outputFile|log\s+type="junit"\s+target)="([^"]+)"/', $text, $found)) {
        $asked = ($found[1][0] === '/' ? '' : dirname($settings) . '/') . $found[1];
    }
    $report = !$asked ? "$run/out/reports/phpunit-" . getmypid() . '.xml' : ($asked[0] === '/' ? $asked : getcwd() . "/$asked");
    $added = $asked ? [] : ['--log-junit', $report];
    if (is_file($report)) {
        unlink($report);
    }

    $classes = preg_filter('~^(?:.*/)?(\w+)\.php$~', '$1', $units = file("$run/units", FILE_IGNORE_NEW_LINES));
    // A unit that is no path is a class whose file was not found.
    if ($units && !preg_grep('~/|^\w+\.php$~', $units, PREG_GREP_INVERT) && !$has('/^--filter/')) {
        array_push($added, '--filter', '/(' . (implode('|', $classes) ?: '^') . ')::/');
    }
    $rest = preg_grep('/^--stop-on-(failure|error|defect)$/', array_slice($args, 1), PREG_GREP_INVERT);
    $_SERVER['argv'] = array_merge([$args[0]], $added, $rest);
    $_SERVER['argc'] = count($_SERVER['argv']);

    $observe = static function (string $kind) use ($run) {
        file_put_contents("$run/out/observations", "\n{\"kind\":\"$kind\",\"runner\":\"PHPUnit\"}\n", FILE_APPEND);
    };
    $observe('started');
    $pid = getmypid();
    // PHPUnit writes its report after the last test, so code that calls `exit` leaves it empty.
    register_shutdown_function(static function () use ($observe, $report, $asked, $run, $pid) {
        clearstatcache();
        if (getmypid() !== $pid || !is_file($report) || filesize($report) === 0) {
            return;
        }
        if ($asked) {
            copy($report, "$run/out/reports/phpunit-$pid.xml");
        }
        $observe('finished');
    });
})();
