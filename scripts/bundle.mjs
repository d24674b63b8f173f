import { build } from 'esbuild';
import { noteLicenses } from './licenses.mjs';

/** Vis gives gray-matter its own engine. Loading the built-in one would cost each command 15 ms. */
const leanFrontMatter = {
  name: 'lean-front-matter',
  setup({ onLoad }) {
    onLoad({ filter: /gray-matter[\\/]lib[\\/]engines\.js$/ }, () => ({
      contents: 'module.exports = {};',
    }));
  },
};

/** esbuild copies an external module's exports for each file that imports it. This copies them once. */
const oneVsCode = {
  name: 'one-vscode',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === path ? { path, external: true } : { path, namespace: path },
    );
    onLoad({ filter: /./, namespace: 'vscode' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** Bundles `entry` for Node as `dist/<name>.js`. A process loads only its own bundle. */
export function bundle(name, entry, options = {}) {
  return build({
    entryPoints: { [name]: entry },
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    // Libraries look for a browser by this global, and VS Code logs an error when an extension reads it.
    define: { navigator: 'undefined', 'globalThis.navigator': 'undefined' },
    logLevel: 'warning',
    ...options,
    plugins: [leanFrontMatter, oneVsCode, noteLicenses, ...(options.plugins ?? [])],
  });
}
