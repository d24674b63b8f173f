<!-- @component How far the members of a resource have come, phase by phase. -->
<script lang="ts">
  import type { Row } from '../../../src/engine/overview/page-data';
  import { listField, type Summary } from '../../../src/engine/record/resource';
  import Graph from './Graph.svelte';
  import { phaseOf } from './graph';

  let { members, of }: { members: readonly Row[]; of: Summary } = $props();

  const phases = $derived([...new Set(members.map(phaseOf))].sort((a, b) => a - b));
  const isDone = ({ standing }: Row): boolean => standing.lane === 'done';
</script>

<section>
  <h2 class="caption">Progress · {members.filter(isDone).length} of {members.length}</h2>
  <div class="phases">
    {#each phases as phase (phase)}
      {const rows = $derived(members.filter((row) => phaseOf(row) === phase))}
      {const done = $derived(rows.filter(isDone).length)}
      <label>
        Phase {phase}
        <span class="muted">
          · {done} of {rows.length}{listField(of, 'checkpoints').includes(`${phase}`)
            ? ' · then a checkpoint'
            : ''}
        </span>
        <progress value={done} max={rows.length}></progress>
      </label>
    {/each}
  </div>
  <Graph rows={members} />
</section>

<style>
  section {
    display: grid;
    gap: 10px;
    font-size: 13px;
  }
  .phases {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 14px;
    margin-bottom: 6px;
  }
  label {
    flex: 1 1 160px;
  }
  progress {
    display: block;
    width: 100%;
    height: 5px;
    margin-top: 4px;
    overflow: hidden;
    border-radius: 3px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: color-mix(in srgb, var(--vscode-foreground) 18%, transparent);
  }
  progress::-webkit-progress-value {
    background: var(--vscode-charts-green);
  }
</style>
