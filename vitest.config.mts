import { defineConfig } from 'vitest/config';

const project = (name: string, test: object) => ({ test: { name, ...test } });

export default defineConfig({
  test: {
    // Most tests wait on other programs, so even two cores have room for two.
    maxWorkers: 2,
    globalSetup: 'test/support/build.ts',
    projects: [
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/e2e/**', '**/node_modules/**'],
        testTimeout: 120_000,
        hookTimeout: 60_000,
        expect: { poll: { timeout: 30_000, interval: 20 } },
      }),
      ...['install', 'extra'].map((name) =>
        project(name, {
          include: [`test/e2e/${name}/**/*.test.ts`],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          expect: { poll: { timeout: 60_000, interval: 250 } },
        }),
      ),
      ...['agents', 'editor'].map((name) =>
        project(name, {
          include: [`test/e2e/${name}/**/*.test.ts`],
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 60_000, interval: 25 } },
        }),
      ),
    ],
  },
});
