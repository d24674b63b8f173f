import { defineType, type Field, type ResourceType } from './type';

const author: Field = {
  kind: 'choice',
  choices: ['user', 'agent', 'system'],
  help: 'Who wrote it',
  managed: true,
  userOnly: true,
};
const parent: Field = { kind: 'ref', help: 'What it is on', managed: true };

const message = defineType({
  name: 'message',
  abstract: 'Words for the agent, delivered once.',
  help: 'A reply is a comment that also closes the message. One deleted in time is never sent.',
  icon: 'mail',
  names: { create: 'send', complete: 'processed' },
  words: { reply: { help: 'Answer it', event: 'replied', text: 'comment', completes: true } },
  fields: { author, to: { kind: 'text', help: 'The seat that it is for', managed: true } },
  spoken: true,
  inbox: true,
  committed: false,
});

const question = defineType({
  name: 'question',
  abstract: 'Something that only the user can decide.',
  help: 'The answer is its outcome. A to-do that it names is not ready until it is answered.',
  icon: 'question',
  names: { create: 'ask', complete: 'answer' },
  fields: {
    options: { kind: 'texts', flag: 'option', help: 'An answer to offer' },
    todo: { kind: 'ref', of: 'todo', help: 'The to-do that waits for the answer' },
  },
  userOnly: ['complete', 'reopen'],
});

export const comment = defineType({
  name: 'comment',
  abstract: 'A remark on a resource or on lines of a file, with its replies.',
  help: 'A comment is its own file, so commenting never rewrites what it is on.',
  icon: 'comment-discussion',
  names: { comment: 'reply', complete: 'resolve' },
  fields: {
    parent,
    file: { kind: 'text', help: 'The file that it is on, from the root' },
    lines: { kind: 'text', help: 'The lines that it is on, as 3 or 3-5' },
    quote: { kind: 'text', help: 'The text that it is on', managed: true },
    context: { kind: 'text', help: 'Tells its lines from equal ones', managed: true },
    author,
    by: {
      kind: 'text',
      help: 'The name in git of the user who wrote it',
      managed: true,
      userOnly: true,
    },
  },
  spoken: true,
  inbox: true,
});

const plan = defineType({
  name: 'plan',
  abstract: 'An approach that the user approves before its to-dos start.',
  help: 'Its to-dos name it and their phase. Only the user approves, rejects, pauses or continues.',
  icon: 'map',
  view: 'document',
  sets: { complete: { status: 'done' }, reopen: { status: 'draft' } },
  words: {
    propose: {
      help: 'Put it before the user',
      event: 'proposed',
      when: { status: ['draft', 'approved', 'paused'] },
      set: { status: 'proposed' },
    },
    approve: {
      help: 'Release its to-dos',
      event: 'approved',
      by: 'user',
      when: { status: ['draft', 'proposed', 'approved', 'paused'] },
      set: { status: 'approved' },
      recordsApproval: true,
    },
    reject: {
      help: 'Send it back with notes',
      event: 'rejected',
      by: 'user',
      when: { status: ['proposed', 'approved', 'paused'] },
      set: { status: 'draft' },
      text: 'comment',
      withdraws: true,
    },
    pause: {
      help: 'Hold its to-dos',
      event: 'paused',
      by: 'user',
      when: { status: ['approved'] },
      set: { status: 'paused' },
      rides: true,
    },
    continue: {
      help: 'Go on after a pause or a checkpoint',
      event: 'continued',
      by: 'user',
      when: { status: ['paused'] },
      set: { status: 'approved' },
    },
    abandon: {
      help: 'Give it up',
      event: 'abandoned',
      set: { status: 'abandoned' },
      withdraws: true,
      completes: true,
    },
  },
  fields: {
    status: {
      kind: 'choice',
      choices: ['draft', 'proposed', 'approved', 'paused', 'done', 'abandoned'],
      default: 'draft',
      help: 'Where it stands',
      managed: true,
      userOnly: true,
    },
    phase: {
      kind: 'number',
      default: 1,
      help: 'The phase under way',
      managed: true,
      userOnly: true,
    },
    checkpoints: {
      kind: 'numbers',
      help: 'Phases after which it waits for the user',
      approved: true,
    },
    phases: { kind: 'texts', help: 'The heading of each phase in its outline', managed: true },
  },
});

const todo = defineType({
  name: 'todo',
  title: 'To-do',
  abstract: 'One piece of work, with its acceptance criteria as checkboxes.',
  help: '"next" only looks; "start" claims a to-do and opens work; "done" ends that work.',
  icon: 'checklist',
  view: 'wide',
  names: { create: 'add', complete: 'done' },
  sets: { complete: { landing: null } },
  words: {
    start: { help: 'Claim it and open work', event: 'started', when: { blocked: [null] } },
    block: { help: 'Say why it cannot go on', event: 'blocked', text: { field: 'blocked' } },
    unblock: {
      help: 'Let it go on',
      event: 'unblocked',
      when: { blocked: ['*'] },
      set: { blocked: null },
    },
  },
  queries: { next: 'Show the next ready to-do' },
  fields: {
    priority: {
      kind: 'choice',
      choices: ['low', 'normal', 'high', 'critical'],
      default: 'normal',
      help: 'How soon',
    },
    after: { kind: 'refs', of: 'todo', help: 'To-dos that must be done first' },
    plan: { kind: 'ref', of: 'plan', part: true, help: 'The plan that it belongs to' },
    phase: { kind: 'number', help: 'Its phase in the plan, from 1' },
    order: { kind: 'number', help: 'Its place in its phase, if not by number', managed: true },
    above: { kind: 'text', help: 'The line that follows it in the outline', managed: true },
    labels: { kind: 'texts', help: 'Words to find it by' },
    agent: { kind: 'text', namesAgent: true, help: 'The agent that does it in a run' },
    blocked: { kind: 'text', reason: true, help: 'Why it cannot go on', managed: true },
    landing: {
      kind: 'choice',
      choices: ['checking', 'review'],
      help: 'Done in a fork, and not yet merged back',
      managed: true,
      userOnly: true,
    },
  },
});

const report = defineType({
  name: 'report',
  abstract: 'What the agent found.',
  icon: 'output',
  view: 'document',
  names: { complete: 'archive' },
});

const doc = defineType({
  name: 'doc',
  abstract: 'Long-lived writing.',
  icon: 'book',
  view: 'document',
  names: { complete: 'final' },
});

const pin = defineType({
  name: 'pin',
  abstract: 'A fact that must outlive compaction.',
  icon: 'pin',
  names: { complete: 'strike' },
  aliases: { retire: 'complete' },
  spoken: true,
  travels: 'all',
});

const rule = defineType({
  name: 'rule',
  abstract: 'A standing order for every agent.',
  icon: 'law',
  names: { complete: 'strike' },
  aliases: { retire: 'complete' },
  spoken: true,
  travels: 'all',
});

const reminder = defineType({
  name: 'reminder',
  abstract: 'Something said to the agent again and again.',
  icon: 'bell',
  names: { complete: 'retire' },
  aliases: { strike: 'complete' },
  spoken: true,
  travels: 'ride',
});

const work = defineType({
  name: 'work',
  plural: 'Work',
  abstract: 'What a seat is doing now, with the files and commits that it changed.',
  help: 'An agent writes files only while it has work open. An "await" ends at "until".',
  icon: 'tools',
  view: 'wide',
  names: { create: 'start', complete: 'end' },
  sets: { complete: { awaiting: null, until: null } },
  words: {
    log: {
      help: 'Note progress',
      event: 'logged',
      text: 'body',
      set: { awaiting: null, until: null },
    },
    await: { help: 'Say what it waits for', event: 'awaited', text: { field: 'awaiting' } },
  },
  fields: {
    seat: { kind: 'text', help: 'The seat that does it', managed: true, userOnly: true },
    todo: {
      kind: 'ref',
      of: 'todo',
      help: 'The to-do that it claims',
      managed: true,
      userOnly: true,
    },
    awaiting: { kind: 'text', help: 'What it waits for', managed: true },
    until: { kind: 'time', help: 'When the wait ends', managed: true },
    base: { kind: 'text', help: 'The commit at which it started', managed: true },
    files: { kind: 'texts', help: 'The files that it changed', managed: true },
    commits: { kind: 'texts', help: 'The commits that it made', managed: true },
  },
  notify: ['user'],
  committed: false,
});

export const reaction = defineType({
  name: 'reaction',
  abstract: 'An emoji on a resource.',
  icon: 'reactions',
  nav: false,
  fields: { parent, author },
  spoken: true,
  travels: 'ride',
});

const nudge = defineType({
  name: 'nudge',
  abstract: 'What Vis itself said to an agent.',
  icon: 'megaphone',
  nav: false,
  notify: ['agent'],
  spoken: true,
  userOnly: ['create', 'update'],
  committed: false,
  keep: 100,
});

/** In priority order. */
export const BUILT_IN_TYPES: readonly ResourceType[] = [
  message,
  question,
  comment,
  plan,
  todo,
  report,
  doc,
  pin,
  rule,
  reminder,
  work,
  reaction,
  nudge,
];
