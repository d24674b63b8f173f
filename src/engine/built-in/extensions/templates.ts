import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../../config/narrow';
import { readSource } from '../../config/settings-file';
import { splitFile } from '../../record/markdown/front-matter';
import { ifExists, messageOf, Refusal } from '../../system/errors';
import { isInside } from '../../system/paths';
import { oneLine } from '../../system/text';
import type { PromptTemplate } from './api';
import { COMMAND_NAME } from './manifest';

const MAX_TEMPLATES = 500;

/** Reads the template, or throws a `Refusal` that names the file. */
export type TemplateSource = () => PromptTemplate;

/** The template files by name, with the repository's over the user's own. */
export function templateFiles(home: string, root: string): Map<string, TemplateSource> {
  return new Map([
    ...filesIn(join(home, 'prompts')),
    ...filesIn(join(root, '.vis', 'prompts'), root),
  ]);
}

export function expand({ text }: PromptTemplate, args: string): string {
  if (text.includes('$ARGUMENTS')) return text.replaceAll('$ARGUMENTS', () => args);
  return args ? `${text}\n\n${args}` : text;
}

function filesIn(folder: string, within?: string): [string, TemplateSource][] {
  const files = (ifExists(() => readdirSync(folder)) ?? []).filter((file) =>
    /^[^.].*\.md$/i.test(file),
  );
  return files
    .sort()
    .slice(0, MAX_TEMPLATES)
    .map((file): [string, TemplateSource] => [nameOf(file), () => read(join(folder, file), within)])
    .filter(([name]) => COMMAND_NAME.test(name));
}

function nameOf(file: string): string {
  const stem = file.slice(0, -'.md'.length).normalize();
  return stem.toLowerCase().replace(/[\s.]+/g, '-');
}

function read(file: string, within: string | undefined): PromptTemplate {
  try {
    // A link in a cloned repository could otherwise send any of the user's files to the model.
    if (within && !isInside(realPath(within), realPath(file)))
      throw new Error('It is a link out of the workspace.');
    const { header, body } = splitFile(readSource(file).replace(/\r\n?/g, '\n'));
    const text = body.trim();
    if (text.includes('\0')) throw new Error('It is not UTF-8 text.');
    if (!text) throw new Error('It is empty.');
    // Only this one line of the header is used, and other agents' templates often hold invalid YAML.
    const [, , given] =
      /^description:[^\S\n]*(["']?)(?![>|])(.+?)\1[^\S\n]*$/im.exec(header ?? '') ?? [];
    return { text, description: oneLine(given ?? text.split('\n', 1)[0] ?? '', 100) };
  } catch (error) {
    throw new Refusal(`${file}: ${messageOf(error)}`);
  }
}
