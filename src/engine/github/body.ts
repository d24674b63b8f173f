import { sha256 } from '../system/hash';

// Vis's parts of a pull request's text stand between comments that hold a hash of what it wrote. So
// any clone can update a part, and can tell that a person has edited it.

const PARTS = ['evidence', 'summary', 'issues', 'testing', 'details'] as const;
type PartName = (typeof PARTS)[number];

/** What Vis has to say of a branch, in Markdown. */
export type PullRequestText = { readonly title: string } & Readonly<Record<PartName, string>>;

/** Together with a template, these stay below GitHub's limit of 65,536 characters. */
const MAX_LENGTH: Readonly<Record<PartName | 'template', number>> = {
  evidence: 14_000,
  summary: 14_000,
  issues: 3000,
  testing: 1000,
  details: 22_000,
  template: 10_000,
};

/** The headings of a template under which a part belongs, the most fitting first. */
const HEADINGS: readonly (readonly [PartName, RegExp])[] = [
  ['issues', /\b(issues?|tickets?|related|closes|fixes)\b/i],
  ['testing', /\b(test(s|ing|ed)?|verif\w+|validat\w+|qa)\b/i],
  ['summary', /\b(summary|descri\w+|overview|what|changes|solution)\b/i],
  ['summary', /\b(purpose|motivation|why|problem)\b/i],
];
const FOR_THE_USER = /check\s?list|\btypes? of\b|\bbreaking\b/i;

const BLOCK = /<!-- vis:(\w+) (\w+) -->([^]*?)<!-- \/vis:\1 -->/g;
/** A heading, with the comments that tell authors what to write under it. */
const HEADING = /<!--[^]*?-->|^```[^]*?^```|^(#{1,6} .*|\*\*[^*\n]+\*\*:?)$(?:\s*<!--[^]*?-->)*/gm;

/** The evidence comes first. The other parts fill the template, whose checklists are left to the user. */
export function newBody(text: PullRequestText, template = ''): string {
  const blank = normalized(template).slice(0, MAX_LENGTH.template);
  const headings = [...blank.matchAll(HEADING)].filter(
    ([, title]) => title && !FOR_THE_USER.test(title),
  );
  const unplaced = new Set<PartName>(PARTS);
  const placed = new Map<number, PartName>();
  for (const [name, words] of HEADINGS) {
    const heading = headings.find(
      ({ 1: title = '', index }) => words.test(title) && !placed.has(index),
    );
    if (heading && unplaced.delete(name)) placed.set(heading.index, name);
  }
  const filled = blank.replace(HEADING, (whole, _, index: number) => {
    const name = placed.get(index);
    return name ? `${whole}\n\n${block(name, text)}` : whole;
  });
  const rest = (...names: PartName[]): string[] =>
    names.filter((name) => unplaced.has(name)).map((name) => block(name, text));
  // The rule keeps what follows out of the template's last section.
  return [
    ...rest('evidence', 'summary', 'issues'),
    filled && `${filled}\n\n---`,
    ...rest('testing', 'details'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Rewrites each part of Vis's that nobody has edited or removed, and nothing else. */
export function updatedBody(body: string, text: PullRequestText): string {
  return body.replace(BLOCK, (whole, name: string, hash: string, content: string) => {
    const part = PARTS.find((each) => each === name);
    const isStale = part && hashOf(content) === hash && hashOf(contentOf(part, text)) !== hash;
    return isStale ? block(part, text) : whole;
  });
}

/** For pasting by hand. */
export function plainBody(text: PullRequestText): string {
  return PARTS.map((name) => contentOf(name, text))
    .filter(Boolean)
    .join('\n\n');
}

function block(name: PartName, text: PullRequestText): string {
  const content = contentOf(name, text);
  return `<!-- vis:${name} ${hashOf(content)} -->\n\n${content}\n\n<!-- /vis:${name} -->`;
}

function contentOf(name: PartName, text: PullRequestText): string {
  const content = normalized(text[name]).replace(/<!--(?= \/?vis:)/g, '&lt;!--');
  if (content.length <= MAX_LENGTH[name]) return content;
  const start = content.slice(0, MAX_LENGTH[name]).replace(/\n.*$/, '').toWellFormed();
  const fences = start.match(/^`{3,}/gm) ?? [];
  return `${start}\n${fences.length % 2 ? fences.at(-1) : ''}\n\nThe rest is left out for length.`;
}

/** GitHub's editor saves lines with CRLF. */
function normalized(text: string): string {
  return text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .trim();
}

function hashOf(content: string): string {
  return sha256(normalized(content)).slice(0, 12);
}
