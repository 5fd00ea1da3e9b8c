import type { Checks } from './checks';
import { configured } from './configured-linters';
import { parsed, type ProjectFiles } from './project-files';

interface Manifest {
  require?: object;
  'require-dev'?: object;
  config?: { 'bin-dir'?: unknown };
}

export function php({ has, read, list, paths }: ProjectFiles): Checks | undefined {
  const manifest = parsed<Manifest>(read('composer.json'), JSON.parse);
  const uses = (name: string): boolean => name in { ...manifest?.require, ...manifest?.['require-dev'] };
  const settings = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'].find(has);
  const folder = ['tests', 'test'].find((name) =>
    paths.some((at) => at.startsWith(`${name}/`) && /Test\.php$/.test(at)),
  );
  if (!settings && !folder) return undefined;
  const where = settings ? '' : ` ${folder}`;
  if (!manifest) return { name: 'phpunit', setup: '', test: `phpunit${where}` };

  const given = manifest.config?.['bin-dir'];
  const bin = typeof given === 'string' && /^\w[\w/.-]*$/.test(given) ? given.replace(/\/$/, '') : 'vendor/bin';
  const isSetUp = (pattern: RegExp): boolean => list('.').some((name) => pattern.test(name));
  const linters = configured([
    ['phpstan', `${bin}/phpstan analyse --no-progress`, isSetUp(/^phpstan(?:\.dist)?\.neon/)],
    ['psalm', `${bin}/psalm --no-progress`, isSetUp(/^psalm\.xml/)],
    ['phpcs', `${bin}/phpcs`, isSetUp(/^\.?phpcs\.xml/)],
  ]);
  // The worker's own PHPUnit does not know of the project's autoloader.
  const loader = /\bbootstrap\s*=/.test(read(settings ?? '')) ? '' : ' --bootstrap vendor/autoload.php';
  const ofWorker = `phpunit${loader}${where}`;
  const program = uses('pestphp/pest') ? 'pest' : uses('phpunit/phpunit') ? 'phpunit' : undefined;
  return {
    name: program ?? 'phpunit',
    setup: 'composer install --no-interaction --no-progress',
    test: program ? `${bin}/${program}${where}` : ofWorker,
    otherwise: [{ setup: 'composer dump-autoload --dev', test: ofWorker }],
    linters,
  };
}
