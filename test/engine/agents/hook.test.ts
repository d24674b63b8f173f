import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BatchFiles } from '../../../src/engine/agents/hook/batch-files';
import { reportsAfter } from '../../../src/engine/agents/hook/reports';
import { installShims } from '../../../src/engine/agents/launch/shims';
import { scratch } from '../../support/fixtures';
import { installation, writeFiles } from '../../support/scratch';

/** A seat's folder, and its hook as it is installed. */
function seat(mode = 'lenient') {
  const [workspace, folder, home] = [scratch(), scratch(), join(scratch(), "o'hara $HOME é")];
  const openWork = join(folder, 'open');
  writeFiles(folder, {
    'briefing.md': 'The briefing',
    'gate.json': JSON.stringify({ mode, workspace, openWork, refusal: 'Open work first' }),
  });
  installShims(home, installation);
  const call = (event: string, more: object = {}, vendor = 'claude') => {
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: 's',
      cwd: workspace,
      ...more,
    });
    const { status, stdout } = spawnSync(join(home, 'bin/vis-hook'), [vendor], {
      input,
      env: { VIS_SEAT_FOLDER: folder },
    });
    expect(status).toBe(0);
    const reply = stdout.toString().trim();
    return reply ? JSON.parse(reply).hookSpecificOutput : {};
  };
  return {
    workspace,
    folder,
    call,
    /** Runs the hook for an agent that ended once it had written this much. */
    async orphan(input: string) {
      const hook = spawn(join(home, 'bin/vis-hook'), ['codex'], {
        env: { VIS_SEAT_FOLDER: folder },
      });
      await once(hook.stdout.destroy(), 'close');
      hook.stdin.end(input);
      expect(await once(hook, 'exit')).toEqual([0, null]);
    },
    batches: new BatchFiles(join(folder, 'outbox')),
    offer: (id: string, text: string, fromUser = false) =>
      writeFiles(folder, { [`outbox/${id}.ready`]: JSON.stringify({ id, text, fromUser }) }),
    refuses: (file: string, more = {}) =>
      call('PreToolUse', { tool_name: 'Write', tool_input: { file_path: file }, ...more })
        .permissionDecision === 'deny',
    reports: () => reportsAfter(join(folder, 'reports.jsonl'), 0).reports,
  };
}

test('a batch goes to the main agent once, and counts when the turn has gone on', () => {
  const { call, offer, batches } = seat();
  expect(call('SessionStart', { source: 'compact' }).additionalContext).toBe('The briefing');
  call('UserPromptSubmit', { prompt: 'hello' });
  offer('a', 'First');
  expect(call('PostToolUse', { agent_id: 'sub' })).toEqual({});
  expect(call('PostToolUseFailure').additionalContext).toBe('First');
  expect(call('PostToolUse')).toEqual({});
  expect(batches.list('taken')).toEqual([]);
  call('Stop');
  expect(batches.list('taken')).toEqual(['a']);

  offer('b', 'After the turn');
  expect(call('PostToolUse', {}, 'codex')).toEqual({});
});

test('a batch whose hook died before replying is never counted as taken', () => {
  const { call, offer, batches } = seat();
  offer('a', 'First');
  batches.claim();
  call('Stop');
  expect([batches.list('claimed'), batches.list('taken')]).toEqual([['a'], []]);
});

test('batches that do not fit one reply wait for the next', () => {
  const { call, offer } = seat();
  for (const id of ['a', 'b']) offer(id, id.repeat(7000));
  expect(call('UserPromptSubmit', { prompt: '[vis] 1' }).additionalContext).toBe('a'.repeat(7000));
  expect(call('PostToolUse').additionalContext).toBe('b'.repeat(7000));
});

test('the gate covers the workspace alone, through links too, and not an agent’s own files', () => {
  const { refuses, workspace, folder } = seat('strict');
  symlinkSync(workspace, join(folder, 'link'));
  expect([join(folder, 'link/new/a.ts'), 'src/a.ts'].map((file) => refuses(file))).toEqual([
    true,
    true,
  ]);
  const free = [
    '../elsewhere.ts',
    '.claude/plans/p.md',
    'CLAUDE.md',
    '.vis/environments/main/doc/1.md',
  ];
  expect(free.filter((file) => refuses(file))).toEqual([]);
  writeFiles(folder, { open: '' });
  expect(refuses('src/a.ts')).toBe(false);
});

test('the user’s own words open work, except under a strict gate', () => {
  const [lenient, strict] = [seat(), seat('strict')];
  lenient.call('UserPromptSubmit', { prompt: '[vis] todo 1 is ready' });
  expect(lenient.refuses('a.ts', { agent_id: 'sub' })).toBe(true);
  lenient.offer('a', 'Fix it', true);
  lenient.call('PostToolUse');
  expect(lenient.refuses('a.ts')).toBe(false);
  expect(lenient.reports().at(-1)).toMatchObject({ what: 'wrote', files: ['a.ts'], opens: true });
  strict.call('UserPromptSubmit', { prompt: 'fix it' });
  expect(strict.refuses('a.ts')).toBe(true);
});

test('after five refusals the gate steps aside for the turn, and says so once', () => {
  const { refuses, reports, call } = seat();
  const answers = Array.from({ length: 7 }, () => refuses('a.ts'));
  expect(answers).toEqual([true, true, true, true, true, false, false]);
  expect(reports().filter(({ what }) => what === 'gate-yielded')).toHaveLength(1);
  call('UserPromptSubmit', { prompt: '[vis] go on' });
  expect(refuses('a.ts')).toBe(true);
});

test('a fault of the hook’s own lets the call through, and is reported', () => {
  const { refuses, reports, folder } = seat();
  writeFiles(folder, { 'gate.json': '{', 'reports.jsonl': '{"what":"torn' });
  expect(refuses('a.ts')).toBe(false);
  expect(reports().map(({ what }) => what)).toEqual(['tool-started', 'hook-failed']);
});

test('a hook that outlives its agent hands nothing over, and reports no fault', async () => {
  const { orphan, offer, batches, reports } = seat();
  const payload = JSON.stringify({ hook_event_name: 'UserPromptSubmit', prompt: '[vis] 1' });
  offer('a', 'First');
  for (const input of ['', payload.slice(0, 20), payload]) await orphan(input);
  expect(reports().map(({ what }) => what)).toEqual(['prompted']);
  expect([batches.list('claimed'), batches.list('handed')]).toEqual([['a'], []]);
});
