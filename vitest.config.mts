import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** A fresh clone knows no durations. With the slow folders first, neither worker ends long after the other. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification) =>
      /\/test\/(e2e|engine\/runs)\//.test(moduleId);
    const sorted = await super.sort(files);
    return [...sorted.filter(isSlow), ...sorted.filter((file) => !isSlow(file))];
  }
}

const project = (name: string, test: object) => ({ test: { name, ...test } });

export default defineConfig({
  test: {
    // Most tests wait on other programs, so even two cores have room for two.
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    globalSetup: 'test/support/build.ts',
    projects: [
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/e2e/**', '**/node_modules/**'],
        alias: { vscode: resolve('test/support/fake-vscode.ts') },
        testTimeout: 120_000,
        hookTimeout: 60_000,
        expect: { poll: { timeout: 30_000, interval: 20 } },
      }),
      project('install', {
        include: ['test/e2e/install/**/*.test.ts'],
        testTimeout: 600_000,
        hookTimeout: 600_000,
        expect: { poll: { timeout: 60_000, interval: 250 } },
      }),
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
