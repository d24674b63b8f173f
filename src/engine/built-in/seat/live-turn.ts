import type { PartUpdate, TurnView } from '../../agents/chat/chat-view';
import { codePart, type StepContent, stepUpdates } from '../../agents/chat/steps';
import type { TurnEvent } from '../turn/request';

/** The step of a running turn that the model is still writing, or whose code is running. */
export class LiveTurn {
  step: StepContent = emptyStep(1);
  /** Why the last request is being retried or sent to another model. */
  notice: string | null = null;
  private isWritingCode = false;
  private runningCode: string | null = null;
  private openApprovals = 0;

  constructor(readonly id: number) {}

  get activity(): TurnView['activity'] {
    if (this.openApprovals > 0) return 'asking';
    if (this.runningCode !== null) return 'running';
    return this.isWritingCode ? 'writing' : 'thinking';
  }

  updates(): PartUpdate[] {
    const { id, step, runningCode } = this;
    if (runningCode === null) return stepUpdates(id, step);
    if (this.openApprovals === 0)
      return stepUpdates(id, step, codePart(runningCode, 'in_progress'));
    return stepUpdates(id, step, {
      ...codePart(runningCode, 'pending'),
      summary: 'waiting for you',
    });
  }

  apply(event: TurnEvent): void {
    if (event.type === 'text') this.step.response += event.delta;
    else if (event.type === 'thought') this.step.thinking += event.delta;
    else if (event.type === 'asking') this.openApprovals++;
    else if (event.type === 'answered') this.openApprovals = Math.max(this.openApprovals - 1, 0);
    else if (event.type === 'call') this.isWritingCode = true;
    else if (event.type === 'notice') this.restart(this.step.iteration, event.text);
    else if (event.type === 'step') this.restart(event.step.iteration + 1, null);
    else if (event.type === 'block-started') this.runningCode = event.code;
    else if (event.type === 'block-ended') {
      this.step.blocks.push(event.block);
      this.runningCode = null;
      this.isWritingCode = false;
    }
  }

  private restart(iteration: number, notice: string | null): void {
    this.step = emptyStep(iteration);
    this.notice = notice;
    this.isWritingCode = false;
  }
}

function emptyStep(iteration: number): StepContent {
  return { iteration, thinking: '', response: '', blocks: [] };
}
