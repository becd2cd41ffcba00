<!-- The table of waits by project, day or kind. -->
<script lang="ts">
  import type { WaitFigures } from "../../api/types";
  import { markInvisible } from "../../text/text";
  import { formatWait, type Part } from "./times";

  interface Props {
    heading: string;
    rows: [string, WaitFigures][];
    parts: Part[];
  }

  const { heading, rows, parts }: Props = $props();
</script>

<div class="panel">
  <div class="figures">
    <table>
      <thead>
        <tr>
          <th scope="col" class="name">{heading}</th>
          <th scope="col">Waits</th>
          <th scope="col">Median</th>
          {#each parts as { name } (name)}<th scope="col" class="part">{name}</th>{/each}
          <th scope="col">Waited</th>
        </tr>
      </thead>
      <tbody>
        {#each rows as [name, figures], index (index)}
          <tr>
            <th scope="row" class="name ellipsis"><bdi>{markInvisible(name)}</bdi></th>
            <td>{figures.count.toLocaleString()}</td>
            <td>{formatWait(figures.medianMs)}</td>
            {#each parts as { field } (field)}
              <td class="part">{formatWait(figures[field])}</td>
            {/each}
            <td>{formatWait(figures.totalMs)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</div>
