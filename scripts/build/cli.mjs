import { createRequire } from 'node:module';
import { bundle } from '../bundle.mjs';

const require = createRequire(import.meta.url);

/** Few commands need these parsers, so each is a bundle of its own, and `vis` does not compile it. */
const PARSERS = ['yaml', 'jsonc-parser'];

/** Puts in a module's place one that loads `file` when an export is first used. */
function onFirstUse(name, file) {
  const getters = Object.keys(require(name)).map((key) => `get ${key}() { return load().${key}; }`);
  const contents = `const load = () => require('${file}'); module.exports = { ${getters} };`;
  return {
    name,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /./, namespace: name }, ({ path }) => ({ path, external: true }));
      onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: name, namespace: name }));
      onLoad({ filter: /./, namespace: name }, () => ({ contents }));
    },
  };
}

export function build() {
  const plugins = [
    ...PARSERS.map((name) => onFirstUse(name, `./${name}.js`)),
    onFirstUse('node:child_process', 'node:child_process'),
  ];
  return Promise.all([
    bundle('vis', 'src/engine/cli/main.ts', { banner: { js: '#!/usr/bin/env node' }, plugins }),
    ...PARSERS.map((name) => bundle(name, name)),
    ...['doctor', 'import', 'mcp'].map((word) => bundle(word, `src/engine/cli/${word}.ts`)),
  ]);
}
