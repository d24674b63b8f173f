import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeFiles } from '../../support/scratch';
import { jobsFor, land, lines, read, repository } from './repository';

test.each(['', '{"id":"tod'])('a fork whose entry is cut to %j still lands', async (text) => {
  const { home, forks } = repository();
  const { id } = await jobsFor(forks)({ 'b.txt': 'b' });
  writeFiles(join(home, 'fork-state/forks', id), { 'fork.json': text });
  await forks.sweep();
  expect(await land(forks.find(id)!)).toEqual({ status: 'landed', files: ['b.txt'] });
});

test('with no readable entry the work is never deleted, and the file is named', async () => {
  const { home, forks } = repository();
  const { id, folder } = await jobsFor(forks)({ 'b.txt': 'b' });
  const entry = join(home, 'fork-state/forks', id);
  writeFiles(entry, { 'fork.json': '', 'fork.backup.json': '{"id' });
  const said = `${join(entry, 'fork.json')} is damaged`;
  expect(forks.find(id)).toBeUndefined();
  await expect(forks.sweep(() => false)).rejects.toThrow(said);
  await expect(forks.create({ name: 'todo', id, durable: true })).rejects.toThrow(said);
  expect(await forks.notes()).toEqual([expect.stringContaining(said)]);
  expect(read(folder, 'b.txt')).toBe('b');
  fs.rmSync(join(home, 'forks', id), { recursive: true });
  await forks.sweep();
  expect(await forks.notes()).toEqual([]);
});

test('a fork that its agent deleted is not found, and can be made again', async () => {
  const { forks } = repository();
  const { id, folder } = await jobsFor(forks)();
  fs.rmSync(folder, { recursive: true });
  expect(forks.find(id)).toBeUndefined();
  const again = await forks.create({ name: 'todo', id, durable: true });
  expect(read(again.folder, 'a.txt')).toBe(lines());
});

test.each(['before', 'after'])('a save just %s its file is moved aside is merged', async (when) => {
  const { root, child } = repository();
  const fork = await child({ 'a.txt': lines({ 1: 'child' }) });
  const { rename } = fs.promises;
  const save = () => writeFiles(root, { 'a.txt': lines({ 20: 'saved' }) });
  const spy = vi.spyOn(fs.promises, 'rename').mockImplementationOnce(async (from, to) => {
    if (when === 'before') save();
    await rename(from, to);
    if (when === 'after') save();
  });
  syncBuiltinESMExports();
  onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
  expect(await land(fork)).toMatchObject({ status: 'landed' });
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'child', 20: 'saved' }));
});
