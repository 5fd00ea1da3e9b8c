import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { versionFolders } from './folders.js';
import { run } from './run.js';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/**
 * Unpacks Debian packages, and those of their dependencies that the system lacks, without installing anything.
 * apt gets lists of its own, so this needs neither root nor an earlier `apt-get update`. It checks signatures as ever.
 * @param {Pick<import('./provide.js').Program, 'packages' | 'unneeded' | 'release'>} program
 * @param {string} target
 */
export async function unpackDebian({ packages, unneeded, release }, target) {
  const work = join(target, '.apt');
  for (const folder of ['lists/partial', 'cache', 'debs']) mkdirSync(join(work, folder), { recursive: true });
  const settings = [`Dir::State::Lists=${work}/lists`, `Dir::Cache=${work}/cache`, 'Debug::NoLocking=1'];
  /** @param {string[]} args */
  const apt = (...args) =>
    run('apt-get', [...[...settings, 'Acquire::Retries=3'].flatMap((setting) => ['-o', setting]), ...args], {
      cwd: join(work, 'debs'),
      env: { ...process.env, LC_ALL: 'C' },
    });

  // One broken third-party source fails the update, though the lists that we need have arrived.
  const updateFailure = await apt('update').then(
    () => undefined,
    (error) => error,
  );
  if (release) {
    const [mirror] = (await apt('indextargets', '--format', '$(REPO_URI)', 'Label: Debian')).split('\n');
    if (!mirror) throw updateFailure ?? new Error(`apt knows no mirror of Debian to fetch ${release}'s package from.`);
    writeFileSync(join(work, 'sources.list'), `deb [signed-by=${KEYRING}] ${mirror} ${release} main\n`);
    settings.push(`Dir::Etc::SourceList=${work}/sources.list`, 'Dir::Etc::SourceParts=-');
    await apt('update');
  }
  const plan = await apt('install', '--simulate', '--reinstall', '--no-install-recommends', ...packages).catch(
    (error) => Promise.reject(updateFailure ?? error),
  );
  const names = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name = '']) => name);
  await apt('download', ...names.filter((name) => !unneeded?.test(name)));
  for (const file of readdirSync(join(work, 'debs'))) await run('dpkg-deb', ['-x', join(work, 'debs', file), target]);
  rmSync(work, { recursive: true });
}

/**
 * The folders of shared libraries under an unpacked root.
 * @param {string} root
 */
export const libraryFolders = (root) =>
  ['usr/lib', 'lib']
    .flatMap((folder) => versionFolders(join(root, folder), /-linux-/))
    // PulseAudio's client, which Chromium links, finds a part of itself by an absolute path.
    .flatMap((folder) => [folder, ...versionFolders(folder, /^pulseaudio$/)]);
