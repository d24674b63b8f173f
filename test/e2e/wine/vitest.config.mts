import { defineConfig } from 'vitest/config';

// A configuration of its own, so that only `npm run test:wine` runs these.
export default defineConfig({
  test: {
    name: 'wine',
    include: ['test/e2e/wine/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
