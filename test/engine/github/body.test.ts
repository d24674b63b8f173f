import { expect, test } from 'vitest';
import { newBody, updatedBody } from '../../../src/engine/github/body';

const TEXT = {
  title: 'T',
  evidence: 'E',
  summary: 'S',
  issues: 'Closes #1',
  testing: 'Ran it',
  details: 'D',
};
const shown = (body: string) =>
  body
    .replace(/<!--[^]*?-->/g, '')
    .split(/\s*\n\s*/)
    .filter(Boolean);

test.each([
  ['', ['E', 'S', 'Closes #1', 'Ran it', 'D']],
  [
    '\uFEFF# What does this do?\r\n\r\n## Related issue\r\n\r\n## How has this been tested?\r\n## Checklist for tests\r\n- [ ] Yes',
    [
      'E',
      '# What does this do?',
      'S',
      '## Related issue',
      'Closes #1',
      '## How has this been tested?',
      'Ran it',
      '## Checklist for tests',
      '- [ ] Yes',
      '---',
      'D',
    ],
  ],
  [
    '<!--\n# Summary\n-->\n**Description:**\n',
    ['E', 'Closes #1', '**Description:**', 'S', '---', 'Ran it', 'D'],
  ],
  [
    '## Problem\n## Solution\n## ChangeLog',
    ['E', 'Closes #1', '## Problem', '## Solution', 'S', '## ChangeLog', '---', 'Ran it', 'D'],
  ],
])('the parts go under the template’s own headings: %j', (template, lines) => {
  expect(shown(newBody(TEXT, template))).toEqual(lines);
});

test('an agent’s words cannot end a part, and no text passes GitHub’s limit', () => {
  const forged = { ...TEXT, summary: 'a <!-- /vis:summary --> b' };
  expect(updatedBody(newBody(forged), TEXT)).toBe(newBody(TEXT));
  const long = `\`\`\`\n${'a line\n'.repeat(20_000)}\`\`\``;
  const body = newBody(
    { title: 'T', evidence: long, summary: long, issues: long, testing: long, details: long },
    long,
  );
  expect(body.length).toBeLessThan(65_536);
});
