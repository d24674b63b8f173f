import fc from 'fast-check';
import { expect, test } from 'vitest';
import { render } from '../../webview/markdown/render';

const setting = { types: ['todo', 'plan'], base: 'vscode://root', folder: '.vis/doc' };
const html = (text: string) => render(text, setting).html;

test('resources and places in files become links, but not inside a link or an address', () => {
  expect(html('See Todo 4 and `src/a.ts:12`')).toMatch(
    /data-ref="todo\/4"[^]*data-file="src\/a.ts" data-at="12"/,
  );
  expect(html('[todo 4](https://example.com) https://example.com:8080/a.ts:3')).not.toMatch(
    /data-(ref|file)/,
  );
  expect(html('[x](../a.ts#L3) [y](b.ts:4)')).toMatch(
    /"\.vis\/doc\/\.\.\/a\.ts" data-at="3"[^]*"b\.ts" data-at="4"/,
  );
});

test('headings, tasks, tables and code are rendered, each with its line', () => {
  const made = render(
    '# A `b`\n\n- [x] done\n\n| n |\n| -: |\n| 1 |\n\n```ts\nconst a = 1;\n```',
    setting,
  );
  expect(made.headings).toEqual([{ level: 1, text: 'A b', line: 0 }]);
  expect(made.html).toMatch(
    /<li data-line="2"[^]*aria-label="done"[^]*<td class="right">[^]*hljs-keyword/,
  );
});

test('no text makes a tag, a handler or an address that could run or fetch', () => {
  const pieces = [
    '<script>',
    '<img src=x onerror=a>',
    '[a](',
    '![a](',
    ')',
    '"',
    "'",
    ' ',
    '\n',
    '`',
    '```',
    '<',
    '>',
    'javascript:a',
    'JaVa&#83;cript:a',
    'command:a',
    'data:text/html,a',
    '//host/a.png',
    'https://host/a',
    'todo 1',
    'a.ts:1',
    ' onclick=a ',
    '- [ ] ',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      for (const [tag] of html(parts.join('')).matchAll(/<[^>]*>/g)) {
        expect(tag.replace(/"[^"]*"/g, '""')).toMatch(
          /^<\/?(?!script)\w+( (href|title|src|alt|class|role|aria-\w+|data-\w+)="")*>$/,
        );
        expect(tag).not.toMatch(/ href="(?!#"|https?:|mailto:)| src="(?!vscode:\/\/root\/)/);
      }
    }),
    { numRuns: 2000, seed: 1 },
  );
});
