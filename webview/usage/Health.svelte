<!-- @component One running window or command: its memory use and the health of each provider. -->
<script lang="ts">
  import type { ProcessMetrics } from '../../src/engine/built-in/metrics';
  import { memoryText } from '../../src/engine/built-in/wording';

  const COLUMNS = ['Provider', 'Breaker', 'Requests', 'Failed', 'Key refreshes', 'Refresh breaker'];

  let { process }: { process: ProcessMetrics } = $props();
</script>

<section>
  <h2 class="caption">Process {process.pid}</h2>
  <p>{memoryText(process)}</p>
  <table>
    <thead>
      <tr>
        {#each COLUMNS as name (name)}<th class="muted">{name}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each process.providers as { id, breaker, requests, failures, refreshes, refreshBreaker } (id)}
        <tr>
          {#each [id, breaker, requests, failures, refreshes, refreshBreaker] as cell, at (at)}<td>
              {cell}
            </td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</section>

<style>
  table {
    width: 100%;
    margin-top: 6px;
    border-collapse: collapse;
  }
  th,
  td {
    padding: 4px 12px 4px 0;
    border-bottom: 1px solid var(--line);
    font-weight: normal;
    text-align: left;
  }
</style>
