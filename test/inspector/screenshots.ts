// Usage: npx tsx test/inspector/screenshots.ts FOLDER. Pictures every view, light, dark and on a phone.
import { join } from 'node:path';
import { startStack } from '../support/stack';
import { launchBrowser, newTab } from './browser';
import { seedFleet } from './fleet';
import { loadHistory } from './history';

const folder = process.argv[2] ?? '.';
const VIEWS = {
  overview: '/',
  events: '/events?not_type=run.finished',
  tasks: '/tasks',
  task: '/tasks/refund-rounding',
  inbox: '/inbox',
};
const LOOKS = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  phone: { viewport: { width: 390, height: 1100 }, isMobile: true },
} as const;

const [stack, browser] = await Promise.all([startStack(), launchBrowser()]);
try {
  await loadHistory(stack.databaseUrl, 1500, 4);
  await Promise.all((['verifier', 'reconciler', 'escalation'] as const).map((name) => stack.start(name)));
  const { lead } = await seedFleet(stack);
  for (const [look, options] of Object.entries(LOOKS)) {
    const { page } = await newTab(browser, stack.url, options);
    await page.goto((await lead.call('create_sign_in_link', {})).url);
    await page.getByRole('navigation').waitFor();
    for (const [view, path] of Object.entries(VIEWS)) {
      await page.goto(`/#${path}`);
      await page.waitForTimeout(1500);
      if (view === 'events') await page.locator('[data-row]', { hasText: 'claim.rejected' }).first().click();
      await page.screenshot({ path: join(folder, `${view}-${look}.png`) });
    }
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), stack.stop()]);
}
