import { expect, it, onTestFinished, vi } from 'vitest';
import { startInBackground } from './start-in-background';

it.each(['darwin', 'win32'] as const)('says what to do on %s', async (platform) => {
  const stub = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => stub.mockRestore());
  await expect(startInBackground('/nonexistent')).rejects.toThrow(/docker compose up[^]*COUNTERSIGN_URL/);
});
