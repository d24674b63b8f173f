import { existsSync, readdirSync } from 'node:fs';
import { build as esbuild } from 'esbuild';
import svelte from 'esbuild-svelte';
import { noteLicenses } from '../licenses.mjs';

/** Each folder of webview/ that has a main.ts is one app. */
export function build() {
  const apps = readdirSync('webview').filter((name) => existsSync(`webview/${name}/main.ts`));
  return esbuild({
    entryPoints: Object.fromEntries(apps.map((name) => [name, `webview/${name}/main.ts`])),
    outdir: 'dist/webview',
    bundle: true,
    minify: true,
    target: 'es2023',
    conditions: ['svelte', 'browser', 'production'],
    mainFields: ['svelte', 'browser', 'module', 'main'],
    loader: { '.ttf': 'file' },
    plugins: [svelte({ compilerOptions: { css: 'external', runes: true } }), noteLicenses],
    logLevel: 'warning',
  });
}
