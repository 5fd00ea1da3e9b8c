/** No tool reports its use, looks for updates, or leaves a daemon behind that a later command would wait for. */
export const QUIET_TOOLS = {
  DO_NOT_TRACK: '1',
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  NX_DAEMON: 'false',
  NX_NO_CLOUD: 'true',
  YARN_ENABLE_TELEMETRY: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  VIRTUALENV_NO_PERIODIC_UPDATE: 'true',
  POETRY_KEYRING_ENABLED: 'false',
};

/** A result that is replayed from a cache shows nothing about this run, and a claim could commit one. */
const NO_REPLAYS = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };

/** These tools install the project again before they run it, which fails without the network. */
const INSTALLED_ALREADY = {
  UV_NO_SYNC: '1',
  TOX_SKIP_PKG_INSTALL: 'true',
  pnpm_config_verify_deps_before_run: 'false',
};

/** For a step in a checkout. One that `leansOnSetup` has had a set-up, and has no network itself. */
export const toolSettings = (leansOnSetup: boolean): Record<string, string> => ({
  ...QUIET_TOOLS,
  ...NO_REPLAYS,
  ...(leansOnSetup && INSTALLED_ALREADY),
});
