// npm runs this before it packs the package, which includes installing it from a git URL.
import { existsSync } from 'node:fs';
import { fail, install, npm } from './workspace.js';

const { npm_config_global: isGlobal, npm_config_install_links: copies, _PACOTE_NO_PREPARE_: fromGit } = process.env;

// npm would report success, and leave a link to a temporary clone that it has deleted.
if (fromGit && isGlobal === 'true' && copies !== 'true') {
  fail('A global install from git needs a further flag. Run it again as: npm install --global --install-links URL');
}

try {
  // For a global install, npm leaves out the tools that build the package.
  if (!existsSync('node_modules/rolldown')) install();
  npm('run', 'build');
  npm('exec', '--', 'tsx', 'scripts/build-types.ts');
} catch (error) {
  fail(error);
}
