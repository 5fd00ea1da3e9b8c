import { execFileSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';

export const launchBrowser = () =>
  chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });

/** A tab in a profile of its own. `complaints` collects exceptions, policy violations and requests to other hosts. */
export async function newTab(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ baseURL: url, viewport: { width: 1360, height: 860 }, ...options });
  context.setDefaultTimeout(50_000);
  const page = await context.newPage();
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  return { page, complaints };
}
