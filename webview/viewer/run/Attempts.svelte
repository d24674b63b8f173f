<!-- @component The attempts that agents made at one to-do, side by side. -->
<script lang="ts">
  import type { RivalView } from '../../../src/engine/runs/view';
  import CommandLink from '../CommandLink.svelte';

  let { todo: ref, rivals }: { todo: string; rivals: readonly RivalView[] } = $props();
</script>

<div class="attempts">
  <table class="small" aria-label="Attempts">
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
            <span class="inline wrap">
              {#if hasDiff}<CommandLink label="Diff" command="showDiff" {ref} {attempt} />{/if}
              {#if hasLog}<CommandLink
                  label="Check Log"
                  command="showCheckLog"
                  {ref}
                  {attempt}
                />{/if}
            </span>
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
</style>
