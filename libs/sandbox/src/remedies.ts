import { readFileSync, realpathSync } from 'node:fs';
import { aptCommand } from '@countersign/local/provide';
import { which } from '@countersign/local/run';
import { shellLine } from '@countersign/repo/shell/quote';

/** What can be seen of a machine whose sandbox failed. */
export interface Scene {
  /** What bubblewrap or the self-test said. */
  fault: string;
  /** The bubblewrap that the kernel starts, if there is one. */
  bwrap?: string;
  /** A file's text, or nothing if it cannot be read. */
  read(path: string): string | undefined;
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

export function observe(fault: string, named: string): Scene {
  const found = named.includes('/') ? which(named, ['']) : which(named);
  // A private copy is started by a script, and AppArmor knows a program by its own real path.
  const behind = found && /^#!.*\n(?:export .*\n)*exec '(.+)' "\$@"\n$/.exec(readIfThere(found) ?? '')?.[1];
  const program = (behind && which(behind, [''])) || found;
  return { fault, bwrap: program && realpathSync(program), read: readIfThere };
}

const NAMESPACES = ['user', 'mnt', 'pid', 'net', 'ipc', 'uts'];
const CAP_SYS_ADMIN = 21n;
const PROFILE = '/etc/apparmor.d/countersign-bwrap';

const REFUSED = /permission|not permitted/i;
/** bubblewrap comes to this last, so all that it did before was allowed. */
const AT_PROC = /mount proc/;
/** Ubuntu lets the namespace be made and withholds its capabilities, which is where bubblewrap then fails. */
const WITHOUT_CAPABILITIES = /RTM_NEWADDR: Operation not permitted|setting up uid map: Permission denied/;

const statusOf = ({ read }: Scene, field: string): string =>
  new RegExp(`^${field}:\\s*(\\w+)`, 'm').exec(read('/proc/self/status') ?? '')?.[1] ?? '0';
const settingOf = ({ read }: Scene, name: string): string | undefined =>
  read(`/proc/sys/${name.replace('.', '/')}`)?.trim();
const isPrivileged = (scene: Scene): boolean =>
  Boolean((BigInt(`0x${statusOf(scene, 'CapEff')}`) >> CAP_SYS_ADMIN) & 1n);
const isRefusedEarly = ({ fault }: Scene): boolean => REFUSED.test(fault) && !AT_PROC.test(fault);
const isPodman = ({ read }: Scene): boolean => read('/run/.containerenv') !== undefined;

/** Mounts on these two cover nothing, and the kernel overlooks them. */
const isProcMasked = ({ read }: Scene): boolean =>
  /^(\S+ ){4}\/proc\/(?!sys\/fs\/binfmt_misc |fs\/nfsd )/m.test(read('/proc/self/mountinfo') ?? '');

const setAndKeep = (settings: string[]): string =>
  `sudo sysctl -w ${settings.join(' ')} | sudo tee -a /etc/sysctl.d/99-countersign.conf`;

function missingProgram({ bwrap, fault }: Scene): string | undefined {
  if (!bwrap) return `Name bubblewrap in COUNTERSIGN_BWRAP, or install it:\n  ${aptCommand(['bubblewrap'])}`;
  if (/nsenter ENOENT/.test(fault)) return `nsenter is not on PATH. Install it:\n  ${aptCommand(['util-linux'])}`;
  return undefined;
}

function tooFewIds({ fault }: Scene): string | undefined {
  if (!/EINVAL.*chown/.test(fault)) return undefined;
  return 'This root has no user 65534 to run commands as. Run as another user, or give its namespace 65536 ids.';
}

function namespaceLimits(scene: Scene): string | undefined {
  const limits = NAMESPACES.map((kind) => `user.max_${kind}_namespaces`);
  const zero = limits.filter((name) => settingOf(scene, name) === '0');
  // A limit that is used up, or that is set around a container, shows only in the error.
  const low = zero.length === 0 && /namespaces exceeded/.test(scene.fault) ? ['user.max_user_namespaces'] : zero;
  if (low.length === 0) return undefined;
  const command = setAndKeep(low.map((name) => `${name}=65536`));
  return `The kernel allows too few namespaces (${low.join(', ')}). On the host, run:\n  ${command}`;
}

function debianSwitch(scene: Scene): string | undefined {
  const name = 'kernel.unprivileged_userns_clone';
  if (settingOf(scene, name) !== '0' || isPrivileged(scene)) return undefined;
  return `The kernel lets only root create user namespaces. On the host, run:\n  ${setAndKeep([`${name}=1`])}`;
}

function ubuntuRestriction(scene: Scene): string | undefined {
  const setting = settingOf(scene, 'kernel.apparmor_restrict_unprivileged_userns');
  const applies =
    setting === undefined
      ? WITHOUT_CAPABILITIES.test(scene.fault)
      : setting === '1' && isRefusedEarly(scene) && !isPrivileged(scene);
  if (!applies || !scene.bwrap) return undefined;
  const path = scene.bwrap.replace(/[\\"*?[\]{}^]/g, '\\$&');
  const profile = ['abi <abi/4.0>,', `profile countersign-bwrap "${path}" flags=(unconfined) { userns, }`];
  const command = `${shellLine(['printf', '%s\\n', ...profile])} | sudo tee ${PROFILE} && sudo apparmor_parser -r ${PROFILE}`;
  return `AppArmor restricts user namespaces (kernel.apparmor_restrict_unprivileged_userns). To exempt bubblewrap alone, run on the host:\n  ${command}`;
}

/** Each of these hides the next, so all that are seen are named at once. */
function confinement(scene: Scene): string | undefined {
  const profile = /^(\S+) \(enforce\)/.exec(scene.read('/proc/self/attr/current') ?? '')?.[1];
  const seen = [
    statusOf(scene, 'Seccomp') === '2' &&
      isRefusedEarly(scene) &&
      !WITHOUT_CAPABILITIES.test(scene.fault) && {
        cause: 'a seccomp filter',
        option: 'seccomp=unconfined',
        field: 'seccompProfile: {type: Unconfined}',
      },
    profile !== undefined &&
      isRefusedEarly(scene) && {
        cause: `the AppArmor profile ${profile}`,
        option: 'apparmor=unconfined',
        field: 'appArmorProfile: {type: Unconfined}',
      },
    isProcMasked(scene) && {
      cause: 'a masked /proc',
      option: isPodman(scene) ? 'unmask=ALL' : 'systempaths=unconfined',
      field: 'procMount: Unmasked (with hostUsers: false)',
    },
  ].filter((each) => each !== false);
  if (seen.length === 0) return undefined;
  const options = seen.map(({ option }) => `--security-opt ${option}`).join(' ');
  return [
    `This process runs under ${seen.map(({ cause }) => cause).join(' and ')}. Start its container with:`,
    `  ${isPodman(scene) ? 'podman' : 'docker'} run ${options} …`,
    `In Kubernetes, its securityContext needs ${seen.map(({ field }) => field).join(', ')}.`,
  ].join('\n');
}

/** What to run for each restriction that is seen. */
export function remediesFor(scene: Scene): string {
  const remedies = [missingProgram, namespaceLimits, debianSwitch, ubuntuRestriction, confinement, tooFewIds];
  return (
    remedies.flatMap((remedy) => remedy(scene) ?? []).join('\n') ||
    `No known restriction of this host explains that. The bubblewrap in use is ${scene.bwrap}, and COUNTERSIGN_BWRAP can name another.`
  );
}
