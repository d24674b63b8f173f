// Packs dist/ as it is into a VSIX, from a copy that holds only what ships.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { project } from './prepare-checkout.mjs';

/** The platforms for which node-pty and SQLite come prebuilt. */
export const TARGETS = ['linux', 'darwin', 'win32'].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);

const SHIPPED = ['dist', 'media', 'docs', 'examples', 'LICENSE'];

const MANUAL_NOTE = `
The pages that are named above come with the extension. To read them, with their links and pictures, run **Vis: Open the Manual**.
`;

/** Whether the VSIX for `target` holds this path of the project. Without a target, it is for all. */
function ships(path, target) {
  if (path === 'dist/cache') return false;
  const [, prebuilt] = /\/prebuilds\/([^/]+)$/.exec(path) ?? [];
  const [, jailArch] = /^dist\/jail\/(x64|arm64)$/.exec(path) ?? [];
  const platform = prebuilt ?? (jailArch && `linux-${jailArch}`);
  return !target || !platform || platform === target;
}

/** An extension's page takes only web addresses, so this drops local pictures and names linked files. */
function withoutRelativeLinks(markdown) {
  return markdown
    .replace(/!\[[^\]]*\]\((?!https:)[^)]*\)\n*/g, '')
    .replace(/\[([^\][]*)\]\((?!\w+:|#)[^)]*\)/g, '*$1*');
}

function stage(folder, { target, repository }) {
  const read = (path) => readFileSync(join(project, path), 'utf8');
  const write = (path, text) => writeFileSync(join(folder, path), text);
  const filter = (path) => ships(relative(project, path).replaceAll(sep, '/'), target);
  const pages = readdirSync(project).filter((name) => name.endsWith('.md'));
  for (const path of [...SHIPPED, ...pages])
    cpSync(join(project, path), join(folder, path), { recursive: true, filter });

  // The README becomes the extension's page, so the manual starts from a copy whose links stay local.
  write('manual.md', read('README.md').replaceAll('](CHANGELOG.md', '](changelog.md'));
  for (const name of readdirSync(join(project, 'docs'))) {
    const page = read(`docs/${name}`).replaceAll('](../README.md', '](../manual.md');
    write(`docs/${name}`, page.replaceAll('](../CHANGELOG.md', '](../changelog.md'));
  }

  const { scripts, devDependencies, allowScripts, ...manifest } = JSON.parse(read('package.json'));
  if (repository) manifest.repository = { type: 'git', url: repository };
  write('package.json', JSON.stringify(manifest, null, 2));
  // Given a repository, vsce points each link and picture at it.
  const [readme, changelog] = [read('README.md'), read('CHANGELOG.md')];
  write('README.md', manifest.repository ? readme : withoutRelativeLinks(readme) + MANUAL_NOTE);
  write('CHANGELOG.md', manifest.repository ? changelog : withoutRelativeLinks(changelog));
  // By default vsce leaves out some files, such as CONTRIBUTING.md.
  write('.vscodeignore', '!*.md\n!*/**\n');
}

/** `repository` is the project's public address on GitHub or GitLab. `isRelease` adds vsce's scan for secrets. */
export async function packVsix(packagePath, { target, repository, isRelease }) {
  const folder = mkdtempSync(join(tmpdir(), 'vis-vsix-'));
  try {
    stage(folder, { target, repository });
    await createVSIX({
      cwd: folder,
      packagePath,
      target,
      dependencies: false,
      allowMissingRepository: true,
      // In Vis's pages, "#1" is a to-do.
      gitHubIssueLinking: false,
      gitLabIssueLinking: false,
      allowPackageAllSecrets: !isRelease,
      allowPackageEnvFile: !isRelease,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
