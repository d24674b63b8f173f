import { execFileSync } from 'node:child_process';

/** Tests run the bundles that ship, so every run starts from a fresh build. */
export default function setup() {
  execFileSync(process.execPath, ['esbuild.mjs'], { stdio: 'inherit' });
}
