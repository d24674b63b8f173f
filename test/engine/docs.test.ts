import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/scratch';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync(join(project, 'docs')).map((name) => `docs/${name}`),
];

const proseOf = (path: string) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (path: string) =>
  [...proseOf(path).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('every link in %s leads to a file and a heading that exist', (page) => {
  const path = join(project, page);
  const links = [...proseOf(path).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(path), file) : path;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
