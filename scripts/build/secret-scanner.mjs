import { bundle } from '../bundle.mjs';

/** secretlint's profiler keeps dozens of entries for each file, for as long as the process lives. */
const noProfiler = {
  name: 'no-profiler',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^@secretlint\/profiler$/ }, ({ path }) => ({ path, namespace: 'idle' }));
    onLoad({ filter: /./, namespace: 'idle' }, () => ({
      contents: 'export const secretLintProfiler = { mark() {} };',
    }));
  },
};

export function build() {
  return bundle('secret-scanner', 'src/engine/inspection/secret-scanner.ts', {
    plugins: [noProfiler],
  });
}
