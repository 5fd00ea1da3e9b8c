import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { libraryFolders } from '../libs/local/src/debian.js';
import { versionFolders } from '../libs/local/src/folders.js';
import { programs, redisServer } from '../libs/local/src/programs.js';

/** @typedef {import('../libs/local/src/provide.js').Program} Program */

/**
 * Rust links with it, and so does Go for packages such as `net`.
 * @type {Program}
 */
const cCompiler = {
  name: 'gcc',
  commands: ['gcc', 'cc'],
  source: 'Debian',
  packages: ['gcc', 'libc6-dev'],
  searchPaths: (root) => ({
    COMPILER_PATH: [join(root, 'usr/bin')],
    LIBRARY_PATH: libraryFolders(root),
    C_INCLUDE_PATH: [join(root, 'usr/include'), ...versionFolders(join(root, 'usr/include'), /-linux-/)],
  }),
  adjust(root) {
    symlinkSync('gcc', join(root, 'usr/bin/cc'));
    // libc.so is a linker script, which names a neighbour by the path where it would have been installed.
    for (const script of libraryFolders(root).map((folder) => join(folder, 'libc.so'))) {
      if (existsSync(script))
        writeFileSync(script, readFileSync(script, 'utf8').replace(/\S+\/(?=libc_nonshared)/, ''));
    }
  },
};

/** @param {string} root */
const pythonPaths = (root) => ({ PYTHONPATH: [root, '/'].map((top) => join(top, 'usr/lib/python3/dist-packages')) });

/**
 * A Python with the plugins and the framework that the probes are tried on.
 * @type {Program}
 */
export const pythonRunners = {
  name: 'python-runners',
  commands: ['python3'],
  source: 'Debian',
  packages: ['python3-django', 'python3-pytest-cov', 'python3-pytest-rerunfailures', 'python3-pytest-xdist'],
  probe: ['-c', 'import django, pytest_cov, pytest_rerunfailures, xdist'],
  searchPaths: pythonPaths,
};

/**
 * What the manual's commands use.
 * @type {Program[]}
 */
export const manualPrograms = [
  { name: 'curl', commands: ['curl'], source: 'Debian', packages: ['curl'] },
  { name: 'openssl', commands: ['openssl'], source: 'Debian', packages: ['openssl'] },
  {
    ...programs.postgres,
    name: 'postgres-client',
    commands: ['pg_dump', 'pg_restore'],
    packages: ['postgresql-client'],
    probe: ['--version'],
  },
];

/**
 * What the specs run besides the product's own servers.
 * @type {Program[]}
 */
export const testPrograms = [
  ...manualPrograms,
  cCompiler,
  redisServer,
  {
    name: 'pytest',
    commands: ['pytest', 'python3'],
    source: 'Debian',
    packages: ['python3-pytest'],
    probe: ['--version'],
    searchPaths: pythonPaths,
    interpreters: { pytest: 'python3' },
  },
  pythonRunners,
  { name: 'cmake', commands: ['cmake', 'ctest'], source: 'Debian', packages: ['cmake'], probe: ['--version'] },
  { name: 'make', commands: ['make'], source: 'Debian', packages: ['make'] },
  { name: 'git-lfs', commands: ['git-lfs'], source: 'Debian', packages: ['git-lfs'], probe: ['version'] },
  { name: 'ps', commands: ['ps'], source: 'Debian', packages: ['procps'] },
  {
    name: 'go',
    commands: ['go'],
    source: 'Debian',
    packages: ['golang-go'],
    probe: ['version'],
    folders: (root) => versionFolders(join(root, 'usr/lib'), /^go-/).map((folder) => join(folder, 'bin')),
  },
  {
    name: 'cargo',
    commands: ['cargo', 'rustc', 'rustdoc'],
    source: 'Debian',
    packages: ['cargo'],
    unneeded: /^(gcc|cpp|binutils|linux-libc-dev|libc6-dev|lib(asan|tsan|lsan|ubsan|gcc-))/,
    probe: ['--version'],
  },
  {
    name: 'chromium',
    commands: ['chromium'],
    source: 'Debian',
    packages: ['chromium'],
    probe: ['--version'],
    folders: (root) => [join(root, 'usr/lib/chromium')],
    searchPaths: (root) => ({ FONTCONFIG_PATH: [join(root, 'etc/fonts')], XDG_DATA_HOME: [join(root, 'usr/share')] }),
  },
  {
    name: 'prometheus',
    commands: ['prometheus', 'promtool'],
    source: 'Debian',
    packages: ['prometheus'],
    unneeded: /^(libjs|fonts|node)-/,
  },
];

/**
 * It is called by its path, since it brings a git that must not hide the usual one.
 * @type {Program}
 */
export const gitea = { name: 'gitea', commands: ['gitea'], source: 'conda-forge', packages: ['gitea=1.25'] };

/** @type {Program} */
export const pythonTools = {
  name: 'python-tools',
  commands: ['tox', 'uv', 'poetry'],
  source: 'conda-forge',
  packages: ['tox>=4', 'uv', 'poetry', 'python=3.11'],
};

/**
 * Debian 12 and Ubuntu 22.04 have this version, which takes no options from variables.
 * @type {Program}
 */
export const olderTox = {
  name: 'tox-3',
  commands: ['tox'],
  source: 'conda-forge',
  packages: ['tox=3', 'python=3.11'],
  probe: ['--version'],
  answer: /^3\./,
};

/**
 * Debian's jars as a Maven repository, which stands in for Central. Its one command prints where that is.
 * @type {Program}
 */
const mavenRepository = {
  name: 'maven-repository',
  commands: ['maven-repository'],
  source: 'Debian',
  packages: ['libmaven-compiler-plugin-java', 'libmaven-resources-plugin-java', 'libsurefire-java', 'junit4'],
  adjust(root) {
    // What the system has already is not unpacked, and the repository must be whole.
    for (const folder of ['/usr/share/java', '/usr/share/maven-repo'].filter(existsSync))
      execFileSync('cp', ['-au', folder, join(root, 'usr/share')]);
    mkdirSync(join(root, 'usr/bin'), { recursive: true });
    const script = '#!/bin/sh\nrealpath "${0%/*}/../share/maven-repo"\n';
    writeFileSync(join(root, 'usr/bin/maven-repository'), script, { mode: 0o755 });
  },
};

/** @type {Program} */
const rspec = {
  name: 'rspec',
  commands: ['rspec', 'ruby', 'rake', 'bundle'],
  source: 'Debian',
  packages: ['ruby', 'ruby-rspec', 'ruby-rspec-core', 'rake', 'ruby-bundler'],
  probe: ['--version'],
  searchPaths: (root) => ({
    RUBYLIB: [join(root, 'usr/lib'), ...libraryFolders(root)].flatMap((folder) =>
      versionFolders(join(folder, 'ruby'), /^(vendor_ruby|\d)/),
    ),
    GEM_PATH: [
      join(root, 'usr/share/rubygems-integration/all'),
      ...versionFolders(join(root, 'usr/lib/ruby/gems'), /./),
    ],
  }),
  interpreters: { rspec: 'ruby', rake: 'ruby', bundle: 'ruby' },
};

/** @type {Program} */
const phpunit = {
  name: 'phpunit',
  commands: ['phpunit', 'php', 'composer'],
  source: 'Debian',
  packages: ['php-cli', 'phpunit', 'composer'],
  probe: ['--version'],
  interpreters: { phpunit: 'php', composer: 'php' },
  adjust(root) {
    // Installing would have chosen a version, and listed its extensions in /etc.
    const [program = '/usr/bin/php'] = versionFolders(join(root, 'usr/bin'), /^php\d/);
    const extensions = versionFolders(join(root, 'usr/lib/php'), /^\d{8}$/)
      .flatMap((folder) => versionFolders(folder, /^(ctype|dom|iconv|intl|mbstring|phar|tokenizer|xml|xmlwriter)\.so$/))
      .map((path) => `-d "extension=${path}"`);
    const command = `exec "${program}" -d "include_path=.:${root}/usr/share/php:/usr/share/php" ${extensions.join(' ')} "$@"`;
    const script = `#!/bin/sh\n${command.replaceAll(root, '${0%/usr/bin/php}')}\n`;
    writeFileSync(join(root, 'usr/bin/php'), script, { mode: 0o755 });
  },
};

/**
 * What `npm run test:runners` runs.
 * @type {Program[]}
 */
export const runnerPrograms = [
  pythonTools,
  olderTox,
  { name: 'cargo-nextest', commands: ['cargo-nextest'], source: 'conda-forge', packages: ['cargo-nextest'] },
  { name: 'gradle', commands: ['gradle'], source: 'conda-forge', packages: ['gradle', 'openjdk=17'] },
  { name: 'maven', commands: ['mvn'], source: 'conda-forge', packages: ['maven', 'openjdk=17'] },
  mavenRepository,
  rspec,
  phpunit,
  {
    name: 'dotnet',
    commands: ['dotnet'],
    source: 'conda-forge',
    packages: ['dotnet=10'],
    adjust: (root) => symlinkSync('../lib/dotnet/dotnet', join(root, 'bin/dotnet')),
  },
];

/**
 * What the deployment checks run.
 * @type {Program[]}
 */
export const deploymentPrograms = [
  { name: 'helm', commands: ['helm'], source: 'conda-forge', packages: ['kubernetes-helm'] },
  { name: 'docker-compose', commands: ['docker-compose'], source: 'conda-forge', packages: ['docker-compose'] },
  {
    name: 'kubernetes',
    commands: ['kube-apiserver', 'kubectl', 'etcd'],
    source: 'conda-forge',
    packages: ['kubernetes-server', 'kubernetes-client', 'etcd'],
  },
];
