import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import { SYSTEM_FOLDERS } from './toolchains';

/** The parts of /etc that programs need to link, resolve names, trust certificates and find their own files. */
const NEEDED_IN_ETC =
  /^(alternatives|ld\.so\.cache|resolv\.conf|nsswitch\.conf|services|protocols|localtime|timezone|os-release|mime\.types|fonts|java.*|php|R|mono)$/;
const ALSO_IN_ETC = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/tls/certs',
  'pki/ca-trust',
  'ca-certificates/extracted',
  'crypto-policies',
  'maven/m2.conf',
  'maven/logging',
  'maven/settings-debian.xml',
];

/** Where applications and their configuration end up under /usr. */
const PRIVATE_IN_USR = ['/usr/src', '/usr/etc', '/usr/local/etc', '/usr/local/src', '/usr/local/var'];

/**
 * bubblewrap's arguments for all that a sandbox sees of the host: the system's programs and `shown`, read-only.
 * Each of `hidden` is covered wherever it would appear, also through a link.
 */
export function hostView(shown: string[], hidden: string[]): string[] {
  const system = SYSTEM_FOLDERS.filter((path) => existsSync(path));
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const etc = [...readdirSync('/etc').filter((name) => NEEDED_IN_ETC.test(name)), ...ALSO_IN_ETC];
  const secrets = outermost([...hidden, ...PRIVATE_IN_USR].filter(exists).map((path) => realpathSync(path)));
  const paths = outermost([...system, ...etc.map((name) => join('/etc', name)), ...shown].filter(exists));

  return paths.flatMap((path) => {
    if (links.includes(path)) return ['--symlink', readlinkSync(path), path];
    const real = realpathSync(path);
    // Node and Java take the name of the time zone from where this link leads.
    if (path === '/etc/localtime' && isWithin(real, '/usr')) return ['--dir', '/etc', '--symlink', real, path];
    if (secrets.some((secret) => isWithin(real, secret))) return [];
    const covers = secrets
      .filter((secret) => isWithin(secret, real))
      .flatMap((secret) => cover(secret, join(path, relative(real, secret))));
    return [...bind('--ro-bind-try', real, path), ...covers];
  });
}

/** Left to itself, bubblewrap makes a mount's parents for their owner alone, who is root when the worker is. */
export const bind = (how: string, source: string, target: string): string[] => [
  '--dir',
  dirname(target),
  how,
  source,
  target,
];

const exists = (path: string): boolean => isAbsolute(path) && existsSync(path);

const cover = (secret: string, target: string): string[] =>
  statSync(secret).isDirectory() ? ['--tmpfs', target, '--remount-ro', target] : ['--ro-bind', '/dev/null', target];

function outermost(paths: string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isWithin(path, other)));
}
