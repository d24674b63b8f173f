import { build } from 'esbuild';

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
    logLevel: 'warning',
    ...options,
  });
}
