import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openEngine } from '../../../src/engine/host/engine';
import { Forks } from '../../../src/engine/forks/forks';
import { SessionStore } from '../../../src/engine/built-in/sessions/store';
import { MIGRATIONS } from '../../../src/engine/migrations/migrations';
import { reattachForks } from '../../../src/engine/migrations/moved-forks';
import { PrivateState } from '../../../src/engine/migrations/private-state';
import { Lease } from '../../../src/engine/service/lease';
import { newSeat } from '../../../src/engine/seats/new-seat';
import { readSeat, writeSeat } from '../../../src/engine/seats/seat-file';
import { readJson, readJsonCached, skippingDamagedFiles } from '../../../src/engine/system/files';
import { readStateInfo, writeStateInfo } from '../../../src/engine/system/state-folder';
import { FAKE } from '../../support/fake-agent';
import { scratch } from '../../support/fixtures';
import { recordAt } from '../../support/record';
import { git, installation, writeFiles } from '../../support/scratch';

/** A project with one approved plan. */
async function approvedProject() {
  const folder = scratch({ 'shop/README.md': 'A shop.\n' });
  const [root, home] = [join(folder, 'shop'), scratch()];
  const record = recordAt(root, home);
  await record.user('plan create', 'Build it');
  record.json(['plan', 'approve', '1']);
  const at = (name: string) => recordAt(join(folder, name), home);
  const approvalAt = (name: string) => at(name).show('plan/1').approval;
  const move = (from: string, to: string) => renameSync(join(folder, from), join(folder, to));
  return { ...record, folder, visHome: join(home, '.vis'), at, approvalAt, move };
}

describe('private state', () => {
  it('follows the folder through renames, and back', async () => {
    const { move, approvalAt } = await approvedProject();
    for (const [from, to] of [
      ['shop', 'store'],
      ['store', 'café'],
      ['café', 'shop'],
    ]) {
      move(from, to);
      expect(approvalAt(to)).toBe('approved');
    }
  });

  it('is not inherited by a copy, even at the old path and before the move is noticed', async () => {
    const { folder, root, move, approvalAt, at } = await approvedProject();
    cpSync(root, join(folder, 'copy'), { recursive: true, preserveTimestamps: true });
    expect(approvalAt('copy')).toBe('none');
    move('shop', 'store');
    move('copy', 'shop');
    expect(approvalAt('shop')).toBe('none');
    at('shop').json(['auto', 'on']);
    expect(approvalAt('store')).toBe('approved');
    expect(at('store').json(['status']).auto).toBe(false);
    expect(at('shop').json(['status']).auto).toBe(true);
  });

  it('is found where the releases kept it', async () => {
    const { root, open, visHome, approvalAt, move } = await approvedProject();
    const hash = createHash('sha256').update(root).digest('hex').slice(0, 12);
    expect(open().state).toBe(join(visHome, 'state', `shop-${hash}`));
    rmSync(join(open().state, 'workspace.json'));
    expect(approvalAt('shop')).toBe('approved');
    move('shop', 'store');
    expect(approvalAt('store')).toBe('approved');
  });

  it('is not created by a read', () => {
    const { vis, home } = recordAt(scratch());
    expect(vis(['status']).status).toBe(0);
    expect(existsSync(join(home, '.vis/state'))).toBe(false);
  });

  it('takes seats, running agents and sessions along', async () => {
    const { root, folder, visHome, environment, move, at } = await approvedProject();
    const seat = newSeat(environment(), { agent: FAKE }, []);
    writeSeat(seat);
    const before = new SessionStore(visHome);
    const project = before.projects.ensure(root).id;
    const { id } = before.sessions.create({ channel: 'cli', root, project });
    before.close();

    move('shop', 'store');
    const moved = join(folder, 'store');
    expect(readSeat(at('store').open().state, seat.id)?.launch).toMatchObject({
      root: moved,
      cwd: moved,
    });
    const env = { VIS_SEAT: seat.id, VIS_SEAT_FOLDER: seat.launch.folder, VIS_ROOT: root };
    expect(at('store').json(['status'], { env }).root).toBe(moved);
    const after = new SessionStore(visHome);
    onTestFinished(() => after.close());
    expect(after.sessions.find(id).root).toBe(moved);
    expect(after.projects.byRoot(moved)?.id).toBe(project);
  });

  it("keeps a fork's unlanded work through a move, and from a new clone at the old path", async () => {
    const { root, folder, visHome: home, move } = await approvedProject();
    git(root, 'init', '-q');
    git(root, 'add', '-A');
    git(root, 'commit', '-qm', 'Begin');
    const forksAt = (at: string) => new Forks({ root: at, home, settings: () => ({ bring: [] }) });
    const fork = await forksAt(root).create({ name: 'job', durable: true });
    writeFiles(fork.folder, { 'work.txt': 'Unlanded\n' });

    move('shop', 'store');
    git(folder, 'clone', '-q', 'store', 'shop');
    await recordAt(root).user('todo add', 'Used here too');
    const log = { info() {}, error: (message: string) => expect.soft(message).toBe('') };
    const clone = openEngine({ root, home, log, installation, host: 'editor' });
    await clone.ready;
    await forksAt(root).sweep(() => false);
    await clone.dispose();

    const moved = join(folder, 'store');
    await reattachForks(home, recordAt(moved, join(home, '..')).open().state, moved);
    expect(git(fork.folder, 'status', '--short')).toContain('work.txt');
    expect(await forksAt(moved).find(fork.id)?.propose()).toMatchObject({ status: 'proposed' });
  });
});

describe('the format version', () => {
  it('refuses a newer one, and changes nothing', async () => {
    const { open, vis, files } = await approvedProject();
    const { state } = open();
    writeStateInfo(state, { ...readStateInfo(state)!, format: MIGRATIONS.length + 1 });
    const before = files();
    const { status, stderr } = vis(['todo', 'add', 'More']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('A newer Vis wrote')]);
    expect(files()).toEqual(before);
  });

  it('runs each migration once, in order, and not while an engine holds the lease', async () => {
    const workspace = (await approvedProject()).open();
    const ran: string[] = [];
    let fails = true;
    const privateState = new PrivateState(workspace, [
      ...MIGRATIONS,
      () => ran.push('first'),
      () => {
        if (fails) throw new Error('Interrupted');
        ran.push('second');
      },
    ]);
    const lease = Lease.take(workspace.state)!;
    privateState.update();
    expect([ran, privateState.isOutdated]).toEqual([[], true]);
    lease.release();
    expect(() => privateState.update()).toThrow('Interrupted');
    fails = false;
    privateState.update();
    privateState.update();
    expect([ran, privateState.isOutdated]).toEqual([['first', 'second'], false]);
  });
});

describe.each(['', '{"id": "cla', '\0\0\0\0'])('a damaged file (%j)', (text) => {
  it('is an error that names it, also after a report has skipped it', () => {
    const file = join(scratch({ 'run.json': text }), 'run.json');
    expect(skippingDamagedFiles(() => readJsonCached(file))).toEqual({
      value: undefined,
      damaged: [expect.stringContaining(file)],
    });
    expect(() => readJson(file)).toThrow(`${file} is damaged`);
    expect(() => readJsonCached(file)).toThrow(`${file} is damaged`);
  });

  it('is named by status and doctor, which go on', async () => {
    const { open, vis, json } = await approvedProject();
    const { state } = open();
    const approvals = join(state, 'approvals/main/plan');
    const approval = join(approvals, readdirSync(approvals)[0]);
    writeFileSync(approval, text);
    writeFiles(state, { 'seats/claude-1/seat.json': text, 'queue/main.json': text });
    const [status, doctor] = [vis(['status']), vis(['doctor'], { env: { PATH: '' } })];
    expect([status.status, doctor.status]).toEqual([0, 1]);
    expect(status.stdout).toContain('Build it');
    expect(doctor.stdout).toContain('"git" was not found');
    for (const file of [
      approval,
      join(state, 'seats/claude-1/seat.json'),
      join(state, 'queue/main.json'),
    ]) {
      expect(status.stdout).toContain(`${file} is damaged`);
      expect(doctor.stdout).toContain(`${file} is damaged`);
    }
    expect(json(['plan', 'approve', '1']).approval).toBe('approved');
  });
});
