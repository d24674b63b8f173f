// Builds dist/. Each file in scripts/build/ is one target; name some to build only those.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { writeLicenses } from './scripts/licenses.mjs';

process.chdir(import.meta.dirname);
const all = readdirSync('scripts/build').map((file) => file.replace(/\.mjs$/, ''));
const targets = process.argv.length > 2 ? process.argv.slice(2) : all;

await Promise.all(
  targets.map(async (target) => {
    const { build } = await import(`./scripts/build/${target}.mjs`);
    await build();
  }),
);
// Of two installed copies of Vis, the newer by this file drives.
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
writeFileSync('dist/release.json', JSON.stringify({ version, built: Date.now() }));
if (targets === all) writeLicenses('dist/licenses.txt');
