// Gathers the licences of the packages that the bundles hold, which must travel with them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** Its package holds no licence file. */
const PYODIDE = `Under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source is at
https://github.com/pyodide/pyodide. It holds CPython, Copyright (c) 2001 Python Software Foundation,
under the PSF License Agreement (https://docs.python.org/3/license.html).`;

const folders = new Set();

/** An esbuild plugin that notes each package of which a build takes a file. */
export const noteLicenses = {
  name: 'note-licenses',
  setup({ initialOptions, onEnd }) {
    initialOptions.metafile = true;
    onEnd(({ metafile }) => {
      for (const path of Object.keys(metafile?.inputs ?? {})) {
        const [, folder] = /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(path) ?? [];
        if (folder) folders.add(folder);
      }
    });
  },
};

export function writeLicenses(path) {
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
    if (name === 'pyodide') texts.push(PYODIDE);
    return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n');
  });
  writeFileSync(path, `${[...new Set(notices)].sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
