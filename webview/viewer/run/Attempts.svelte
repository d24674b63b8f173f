<!-- @component The attempts that agents made at one to-do, side by side. -->
<script lang="ts">
  import type { RivalView } from '../../../src/engine/runs/view';
  import { store } from '../store.svelte';

  let { todo: ref, rivals }: { todo: string; rivals: readonly RivalView[] } = $props();
</script>

<div class="attempts">
  <table aria-label="Attempts">
    <thead>
      <tr>
        <td></td>
        {#each rivals as { number } (number)}<th scope="col">Attempt {number}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each rivals[0]?.cells ?? [] as [label], at (label)}
        <tr>
          <th scope="row" class="muted">{label}</th>
          {#each rivals as { number, cells } (number)}<td>{cells[at]?.[1]}</td>{/each}
        </tr>
      {/each}
      <tr>
        <td></td>
        {#each rivals as { number: attempt, hasDiff, hasLog, remarks } (attempt)}
          <td>
            {#if hasDiff}
              <button class="link" onclick={() => store.command('showDiff', { ref, attempt })}>
                Diff
              </button>
            {/if}
            {#if hasLog}
              <button class="link" onclick={() => store.command('showCheckLog', { ref, attempt })}>
                Check Log
              </button>
            {/if}
            {#each remarks as remark, at (at)}<p>{remark}</p>{/each}
          </td>
        {/each}
      </tr>
    </tbody>
  </table>
</div>

<style>
  .attempts {
    overflow-x: auto;
  }
  table {
    border-collapse: collapse;
    font-size: 12px;
  }
  th,
  td {
    max-width: 24em;
    padding: 1px 14px 1px 0;
    text-align: start;
    vertical-align: top;
  }
  th {
    white-space: nowrap;
  }
  [scope='row'] {
    font-weight: normal;
  }
  thead {
    border-bottom: 1px solid var(--line);
  }
  p {
    margin-top: 4px;
  }
  .link {
    margin-inline-end: 6px;
  }
</style>
