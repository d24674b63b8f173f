// Builds dist/python/: Pyodide, the two scripts that hold it, and an image of a Python that has
// already started, which spares every session about two seconds.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { bundle } from '../bundle.mjs';

const SOURCE = 'src/engine/built-in/python';
const OUT = 'dist/python';

export async function build() {
  await Promise.all([
    bundle('python/main', `${SOURCE}/main.ts`),
    bundle('python/guest', `${SOURCE}/guest/main.ts`, {
      format: 'iife',
      globalName: 'guest',
      banner: { js: '(() => {' },
      footer: { js: 'return guest; })()' },
      external: ['ws'],
      define: { 'import.meta.url': '""' },
      logOverride: { 'direct-eval': 'silent' },
    }),
  ]);
  const names = readdirSync(`${SOURCE}/modules`).filter((name) => name.endsWith('.py'));
  const modules = JSON.stringify(
    Object.fromEntries(
      names.map((name) => [name, readFileSync(`${SOURCE}/modules/${name}`, 'utf8')]),
    ),
  );
  const stamp = createHash('sha256')
    .update(modules)
    .update(readFileSync(`${OUT}/guest.js`))
    .update(readFileSync(`${OUT}/main.js`))
    .digest('hex');
  if (existsSync(`${OUT}/stamp`) && readFileSync(`${OUT}/stamp`, 'utf8') === stamp) return;

  for (const name of ['pyodide.asm.wasm', 'python_stdlib.zip']) {
    copyFileSync(`node_modules/pyodide/${name}`, `${OUT}/${name}`);
  }
  writeFileSync(`${OUT}/modules.json`, modules);
  await promisify(execFile)(process.execPath, [`${OUT}/main.js`, `${OUT}/modules.json`]);
  rmSync(`${OUT}/modules.json`);
  writeFileSync(`${OUT}/stamp`, stamp);
}
