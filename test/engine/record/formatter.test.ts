import { readFileSync } from 'node:fs';
import { check, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

test('Prettier leaves the record alone, whatever the project’s style and the authors’ text', async () => {
  const { root, user, write, files } = scratchRecord();
  writeFiles(root, { '.prettierrc': '{"singleQuote": true, "proseWrap": "always"}' });
  await user('todo add', 'Fix: it', {}, { brief: '* one\n* two' });
  await user('report create', 'A run', {}, { brief: '| To-do | Result |\n| --- | --- |' });
  write({ 'settings.json': '{"features":{}}' });
  const paths = Object.keys(files()).filter((path) => /\.(md|yaml)$|settings\.json$/.test(path));
  expect(paths).toHaveLength(4);
  for (const filepath of paths) {
    const options = { ...(await resolveConfig(filepath)), filepath };
    expect(await check(readFileSync(filepath, 'utf8'), options), filepath).toBe(true);
  }
});
