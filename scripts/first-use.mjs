// Keeps what few runs need out of a bundle, so that the others do not compile it.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Puts in the place of the module `name` one that loads `file` when an export is first used. */
export function onFirstUse(name, file, exports = Object.keys(require(name))) {
  const getters = exports.map((key) => `get ${key}() { return load().${key}; }`);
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

/** Each is built once, as `dist/<name>.js`. */
export const PARSERS = ['yaml', 'jsonc-parser'];

export const parsersOnFirstUse = PARSERS.map((name) => onFirstUse(name, `./${name}.js`));

export const configOnFirstUse = onFirstUse('../config/loader', './config.js', ['ConfigLoader']);

const PRICES = '@pydantic/genai-prices';

/** The price table is a megabyte, built once as `dist/prices.js`. */
export const pricesOnFirstUse = onFirstUse(PRICES, './prices.js', ['calcPrice']);

/** The scanner is a megabyte too, built once as `dist/secret-scanner.js`. */
export const scannerOnFirstUse = onFirstUse('./secret-scanner', './secret-scanner.js', [
  'scanForSecrets',
]);
