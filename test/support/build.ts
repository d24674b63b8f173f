import { execFileSync } from 'node:child_process';

/** Tests run the bundles that ship, so a run starts from a fresh build, unless it is told not to. */
export default function setup() {
  if (process.env.VIS_TEST_BUILT) return;
  execFileSync(process.execPath, ['esbuild.mjs'], { stdio: 'inherit' });
}
