import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeServer } from '../../scripts/programs.mjs';
import { fileStamp, readText, writeText } from '../../src/engine/system/files';
import { withLock } from '../../src/engine/system/lock';
import { installation, project } from './scratch';

const cache = join(project, '.cache', 'installed');

/** Packs dist/ as it is, and returns the file. */
function pack(folder: string) {
  const vsix = join(folder, 'vis.vsix');
  mkdirSync(folder, { recursive: true });
  const target = `--target=${process.platform}-${process.arch}`;
  execFileSync(process.execPath, [join(project, 'scripts/package.mjs'), vsix, target]);
  return vsix;
}

/** Fills `extensions` as installing this build's VSIX does. It is packed and installed once. */
export function copyInstalled(extensions: string) {
  const [stamp, installed] = [join(cache, 'stamp'), join(cache, 'extensions')];
  const build = fileStamp(join(installation.dist, 'extension.js'));
  return withLock(
    `${cache}.lock`,
    () => {
      if (readText(stamp) !== build) {
        rmSync(cache, { recursive: true, force: true });
        writeText(stamp, '');
        const [node, server] = codeServer();
        const args = [server, '--extensions-dir', installed, '--install-extension', pack(cache)];
        execFileSync(node, args, {
          env: { HOME: cache, PATH: process.env.PATH, EXTENSIONS_GALLERY: '{}' },
        });
        writeText(stamp, build);
      }
      cpSync(installed, extensions, { recursive: true });
      const list = join(extensions, 'extensions.json');
      writeFileSync(list, readFileSync(list, 'utf8').replaceAll(installed, extensions));
    },
    180_000,
  );
}
