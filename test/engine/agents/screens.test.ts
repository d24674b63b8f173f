import { expect, test } from 'vitest';
import { claudeScreen } from '../../../src/engine/agents/claude/screen';
import { codexScreen } from '../../../src/engine/agents/codex/screen';

test.each([
  ['box', ['⚠ Usage limit reached', 'Continuing automatically at 8:05am ·', 'esc to cancel']],
  ['box', ['Your usage limit has reset · press enter to continue']],
  ['dialog', ['Esc to cancel']],
  ['dialog', ['Usage limit reached', '❯ 1. Stop and wait']],
])("Claude's screen shows a %s with %j under its input box", (shows, footer) => {
  const rows = ['─'.repeat(40), '❯', '─'.repeat(40), ...footer];
  expect(claudeScreen.read({ title: '', rows, undimmedText: (at) => rows[at] }).shows).toBe(shows);
});

test.each([
  ['unknown', '', ['  Waiting for startup  · esc cancel']],
  ['unknown', 'Ready', ['  Waiting for startup  · esc cancel']],
  ['box', 'Ready', ['  ? for shortcuts']],
  ['dialog', 'Ready', ['  enter confirm · esc cancel']],
  ['dialog', 'Action Required', ['  Waiting for startup  · esc cancel']],
])("Codex's screen is read as %s with the title %j and the footer %j", (shows, title, footer) => {
  const rows = ['─'.repeat(40), '› a prompt', '─'.repeat(40), ...footer];
  expect(codexScreen.read({ title, rows, undimmedText: (at) => rows[at] }).shows).toBe(shows);
});
