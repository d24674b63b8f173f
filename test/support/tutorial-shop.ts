// The project in the tutorial, and the scripted model that works on it.
import type { CliRequest, Move } from './cli-model';

const testFile = (name: string, module: string, ...assertions: string[]) =>
  [
    "import assert from 'node:assert';",
    `import { ${name} } from '../${module}.js';`,
    '',
    ...assertions,
    '',
  ].join('\n');

const codes = (key: string) =>
  `const CODES = new Map([['SAVE10', 10]]);\n\nexport const percentOff = (code) => CODES.get(${key}) ?? 0;\n`;

export const SHOP_FILES = {
  '.gitignore': 'node_modules\n',
  'package.json': '{ "name": "cart", "type": "module", "scripts": { "test": "node --test" } }\n',
  'cart.js': `export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
`,
  'test/cart.test.js': testFile('total', 'cart', 'assert.equal(total([60, 40]), 100);'),
};

export const REVIEW_COMMENT = 'Customers will type these in lower case too.';

/** By to-do: the files that its agent writes, and the outcome that it reports. */
const WORK: Record<string, { files: Record<string, string>; outcome: string }> = {
  1: {
    files: {
      'codes.js': codes('code'),
      'test/codes.test.js': testFile(
        'percentOff',
        'codes',
        "assert.equal(percentOff('SAVE10'), 10);",
        "assert.equal(percentOff('OTHER'), 0);",
      ),
    },
    outcome: 'percentOff() looks a code up.',
  },
  2: {
    files: {
      'shipping.js': 'export const shipping = (sum) => (sum > 100 ? 0 : 5);\n',
      'test/shipping.test.js': testFile('shipping', 'shipping', 'assert.equal(shipping(101), 0);'),
    },
    outcome: 'shipping() gives the fee.',
  },
  3: {
    files: {
      'cart.js': `import { percentOff } from './codes.js';
import { shipping } from './shipping.js';

export function total(prices, code = '') {
  const sum = prices.reduce((sum, price) => sum + price, 0);
  return sum - (sum * percentOff(code)) / 100 + shipping(sum);
}
`,
      'test/cart.test.js': testFile('total', 'cart', 'assert.equal(total([60, 40]), 105);'),
    },
    outcome: 'total() takes a code, and adds shipping.',
  },
  4: {
    files: { 'codes.js': codes('code.toUpperCase()') },
    outcome: 'Codes now match in any case.',
  },
};

export function shopModel({ news }: CliRequest): Move {
  const n = /vis todo done (\d+)/.exec(news)?.[1];
  if (!n) return 'Done.';
  const { files, outcome } = WORK[n];
  const writes = Object.entries(files).map(
    ([path, text]) => `echo ${Buffer.from(text).toString('base64')} | base64 -d > ${path}`,
  );
  const tick = n === '1' ? ' --tick all' : '';
  return { shell: [...writes, `vis todo done ${n} "${outcome}"${tick}`].join(' && ') };
}
