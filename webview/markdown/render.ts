import MarkdownIt from 'markdown-it';
import { typeCalled } from '../../src/engine/record/resource';
import { highlight } from './highlight';

/** Where a text stands, which decides what its names and paths mean. */
export interface Setting {
  /** The names of the types, so that `todo 4` is a link. */
  readonly types: readonly string[];
  /** The address of the root. Without it, no image is shown. */
  readonly base?: string;
  /** The folder of the text's file, from the root. */
  readonly folder?: string;
}

export interface Heading {
  readonly level: number;
  readonly text: string;
  /** The value of its `data-line`. */
  readonly line: number;
}

const REMOTE = /^(?:https?|mailto):/i;
const SCHEME = /^(?:[a-z][a-z\d+.-]*:|[\\/]{2})/i;
const PLACE = String.raw`(?<![\w./:-])((?:[\w@.-]{1,80}/){0,20}[\w.-]{1,80}\.[a-z]{1,10}):(\d{1,7})(?:-\d+)?`;

const markdown = new MarkdownIt({ html: false, linkify: true, highlight });
const escaped = markdown.utils.escapeHtml;
const { rules } = markdown.renderer;

markdown.linkify.set({ fuzzyLink: false });
markdown.validateLink = (url) => REMOTE.test(url) || !SCHEME.test(url.replace(/:\d+$/, ''));

/** HTML in which nothing can run and nothing remote loads. Each block has its `data-line`, from 0. */
export function render(text: string, setting: Setting): { html: string; headings: Heading[] } {
  const env = { setting, mentions: mentionPattern(setting.types) };
  const tokens = markdown.parse(withoutMarkers(text), env);
  const headings: Heading[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!token.map || token.type === 'inline') continue;
    const [line, end] = token.map;
    token.attrSet('data-line', `${line}`);
    token.attrSet('data-end', `${end}`);
    if (token.type === 'heading_open') {
      const words = tokens[at + 1]?.children?.map(({ content }) => content).join('') ?? '';
      headings.push({ level: Number(token.tag.slice(1)), text: words, line });
    }
    const first = token.type === 'list_item_open' ? tokens[at + 2]?.children?.[0] : undefined;
    if (first?.type === 'text' && /^\[[ xX]\] /.test(first.content)) {
      token.attrJoin('class', 'task');
      first.type = 'task';
    }
  }
  return { html: markdown.renderer.render(tokens, markdown.options, env), headings };
}

/** Other tools mark their sections with comments on lines of their own. The lines stay, so that none moves. */
function withoutMarkers(text: string): string {
  return text.replace(/^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*$/gm, '');
}

interface Env {
  readonly setting: Setting;
  readonly mentions: RegExp;
  inLink?: boolean;
}

function mentionPattern(types: readonly string[]): RegExp {
  // People write "to-do" for todo.
  const words = types.map((name) => [...name].join('-?'));
  return new RegExp(String.raw`${PLACE}|\b(${words.join('|') || '(?!)'}) #?(\d{1,7})\b`, 'gi');
}

function withMentions(text: string, { mentions, inLink, setting }: Env): string {
  if (inLink) return escaped(text);
  return escaped(text).replace(
    mentions,
    (all, file?: string, line?: string, type?: string, n?: string) =>
      file
        ? `<a href="#" data-file="${file}" data-at="${line}">${all}</a>`
        : `<a href="#" data-ref="${typeCalled(type ?? '', setting.types) ?? type}/${n}">${all}</a>`,
  );
}

/** A path with `./` or `../` starts at the text's own folder, and any other at the root. */
function fromRoot(path: string, { folder = '' }: Setting): string {
  return /^\.\.?\//.test(path) && folder ? `${folder}/${path}` : path.replace(/^\//, '');
}

rules.text = (tokens, at, _, env) => withMentions(tokens[at]?.content ?? '', env as unknown as Env);

rules.code_inline = (tokens, at, _, env) =>
  `<code>${withMentions(tokens[at]?.content ?? '', env as unknown as Env)}</code>`;

rules.task = (tokens, at, _, env) => {
  const content = tokens[at]?.content ?? '';
  const done = content[1] !== ' ';
  const box = `<span class="codicon codicon-${done ? 'pass-filled' : 'circle-large-outline'}" role="img" aria-label="${done ? 'done' : 'to do'}"></span>`;
  return box + withMentions(content.slice(4), env as unknown as Env);
};

rules.link_open = (tokens, at, _, given) => {
  const env = given as unknown as Env;
  const href = String(tokens[at]?.attrGet('href') ?? '');
  env.inLink = true;
  if (REMOTE.test(href)) return `<a href="${escaped(href)}" title="${escaped(href)}">`;
  const [, path = '', line = ''] = /^([^#]*?)(?:(?::|#L)(\d+).*|#.*)?$/s.exec(href) ?? [];
  const file = escaped(fromRoot(markdown.normalizeLinkText(path), env.setting));
  return path
    ? `<a href="#" data-file="${file}" data-at="${line}">`
    : `<a href="#" data-heading="${escaped(href.slice(1))}">`;
};

rules.link_close = (_tokens, _at, _options, env) => {
  (env as unknown as Env).inLink = false;
  return '</a>';
};

rules.image = (tokens, at, _, env) => {
  const { setting, inLink } = env as unknown as Env;
  const source = String(tokens[at]?.attrGet('src') ?? '');
  const alt = escaped(tokens[at]?.content || 'image');
  if (!REMOTE.test(source) && setting.base) {
    return `<img alt="${alt}" src="${escaped(`${setting.base}/${fromRoot(source, setting)}`)}">`;
  }
  const label = `<span class="codicon codicon-file-media" aria-hidden="true"></span> ${alt}`;
  return inLink || !REMOTE.test(source)
    ? label
    : `<a href="${escaped(source)}" title="${escaped(source)}">${label}</a>`;
};

// Its own alignment is an inline style, which the policy forbids.
for (const cell of ['th', 'td']) {
  rules[`${cell}_open`] = (tokens, at) =>
    `<${cell} class="${/right|center/.exec(String(tokens[at]?.attrGet('style')))?.[0] ?? ''}">`;
}
