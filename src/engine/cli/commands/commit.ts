import type { Command } from 'commander';
import { commitRecord } from '../../host/commit-record';
import { type Invocation, print, refuseToAgents } from '../invocation';

export function addCommitCommand(program: Command, invocation: Invocation): void {
  program
    .command('commit [message]')
    .description('Commit the changes in .vis/, and nothing else.')
    .action(async (message: string | undefined) => {
      refuseToAgents(invocation, 'commit');
      const commit = await commitRecord(invocation.controller.environment.root, message);
      print(invocation, { commit }, () =>
        commit === null
          ? 'The record has no changes to commit.'
          : `Committed the record as ${commit.slice(0, 7)}.`,
      );
    });
}
