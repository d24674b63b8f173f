// Builds Vis and writes its .vsix into the project root. Given a path, packs dist/ as it is to there.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';

const packagePath = process.argv[2] && resolve(process.argv[2]);
process.chdir(resolve(import.meta.dirname, '..'));
if (!packagePath) {
  const stale = readdirSync('.').filter((name) => name === 'dist' || name.endsWith('.vsix'));
  for (const name of stale) rmSync(name, { recursive: true });
  execFileSync(process.execPath, ['esbuild.mjs'], { stdio: 'inherit' });
}
await createVSIX({
  packagePath,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
