// Usage: npx tsx test/inspector/screenshots.ts FOLDER. Pictures every view, light, dark and on a phone.
import { join } from 'node:path';
import { setup as findPrivatePrograms } from '../support/private-programs';
import { startStack } from '../support/stack';
import { launchBrowser, newTab } from './browser';
import { seedFleet } from './fleet';
import { loadHistory } from './history';
import { seedReleasePlan } from './release-plan';
import { openShop } from './shop';

const folder = process.argv[2] ?? '.';
const VIEWS = {
  overview: '/',
  events: '/events?not_type=run.finished',
  plan: '/plans/subscriptions',
  tasks: '/tasks',
  task: '/tasks/refund-rounding',
  change: '/tasks/express-shipping',
  'large-change': '/tasks/postcodes',
  inbox: '/inbox',
};
const LOOKS = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  phone: { viewport: { width: 390, height: 1100 }, isMobile: true },
} as const;

findPrivatePrograms();
const [stack, browser] = await Promise.all([startStack({ env: { COUNTERSIGN_GAP_SECONDS: '60' } }), launchBrowser()]);
try {
  await loadHistory(stack.databaseUrl, 1500, 4);
  await Promise.all((['verifier', 'reconciler', 'escalation'] as const).map((name) => stack.start(name)));
  const { lead, builder } = await seedFleet(stack);
  const shop = await openShop(stack, lead, builder);
  await Promise.all([shop.held(), shop.large()]);
  await seedReleasePlan(lead, builder);
  for (const [look, options] of Object.entries(LOOKS)) {
    const { page } = await newTab(browser, stack.url, options);
    await page.goto((await lead.call('create_sign_in_link', {})).url);
    await page.getByRole('navigation').waitFor();
    for (const [view, path] of Object.entries(VIEWS)) {
      await page.goto(`/#${path}`);
      await page.waitForTimeout(1500);
      if (view === 'events') await page.locator('[data-row]', { hasText: 'claim.rejected' }).first().click();
      await page.screenshot({ path: join(folder, `${view}-${look}.png`), fullPage: view === 'change' });
    }
    // In light, this is docs/change.png: a held claim's card, with its frame pulled open.
    await page.setViewportSize({ width: page.viewportSize()!.width, height: 2000 });
    const card = page.getByRole('article').filter({ hasText: 'express-shipping' }).first();
    await card.evaluate((element) => element.scrollIntoView());
    await card.locator('.changed-file').first().waitFor();
    await card.getByText('test/shipping.test.js', { exact: true }).click();
    await card.locator('.change-frame').evaluate((frame) => void (frame.style.height = 'auto'));
    await page.mouse.move(0, 0);
    const [top, frame] = [(await card.boundingBox())!, (await card.locator('.change-frame').boundingBox())!];
    const clip = { ...top, height: frame.y + frame.height + 10 - top.y };
    await page.screenshot({ path: join(folder, `held-claim-${look}.png`), clip });
    await page.close();
  }
  // The worker would finish this run before it stopped.
  await lead.call('cancel_task', { task_id: 'subscriptions-api' });
} finally {
  await Promise.all([browser.close(), stack.stop()]);
}
