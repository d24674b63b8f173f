// Builds Vis and writes its VSIX into the project root. Given a path, packs dist/ as it is to there.
//   --target PLATFORM   a smaller VSIX for one platform, or with `all` one for each
//   --repository URL    the project's public address, for the pictures and links on the extension's page
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { main, project, run } from './prepare-checkout.mjs';
import { packVsix, TARGETS } from './vsix.mjs';

await main(async () => {
  const options = { target: { type: 'string' }, repository: { type: 'string' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [{ target, repository }, [path]] = [values, positionals];
  const allowed = path ? TARGETS : [...TARGETS, 'all'];
  if (target !== undefined && !allowed.includes(target))
    throw new Error(`--target must be one of: ${allowed.join(', ')}`);
  if (repository !== undefined && !/^https:\/\/git(hub|lab)\.com\/[^/]+\/[^/]/.test(repository))
    throw new Error('--repository must be the https address of a project on GitHub or GitLab.');

  if (path) return packVsix(resolve(path), { target, repository, isRelease: false });
  const stale = readdirSync(project).filter((name) => name === 'dist' || name.endsWith('.vsix'));
  for (const name of stale) rmSync(join(project, name), { recursive: true });
  run(process.execPath, ['esbuild.mjs']);
  for (const each of target === 'all' ? TARGETS : [target])
    await packVsix(project, { target: each, repository, isRelease: true });
});
