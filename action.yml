name: conform
description: Replay tool-calling cases on llama-server builds, with no GPU, and fail on new faults

inputs:
  command:
    description: run, or doctor to check that agents work on your set-up. Name the agents and your server's command line in args
    default: run
  paths:
    description: Cases, recordings or folders, one a line. The default is ./cases, or else the bundled cases
  llama-server:
    description: Binaries to replay on, one a line, each as BIN or LABEL=BIN. Without one, the run needs a server, a parser or recordings
  server:
    description: URLs of live servers, one a line. The key comes from CONFORM_API_KEY
  templates:
    description: The folder in which templates are looked up by file name
  baseline:
    description: The file of known failures
  shard:
    description: I/N, to run one part of the cases
  args:
    description: Further arguments, one a line
  out:
    description: The folder for index.html, results.json, junit.xml and summary.md
    default: reports
  artifact:
    description: The name under which that folder is uploaded. It must differ between jobs. Empty uploads nothing
    default: conform

runs:
  using: composite
  steps:
    - name: Install conform
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund

    # Inputs travel in the environment, so that none of their text is run as shell code.
    - name: Run conform
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        BINARIES: ${{ inputs.llama-server }}
        SERVERS: ${{ inputs.server }}
        TEMPLATES: ${{ inputs.templates }}
        BASELINE: ${{ inputs.baseline }}
        SHARD: ${{ inputs.shard }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: |
        case "$COMMAND" in
          run) args=(run --require-target) ;;
          doctor) args=(doctor --out "$OUT/fixes") ;;
          *) echo "command must be run or doctor" >&2; exit 2 ;;
        esac
        args+=(--html "$OUT/index.html" --json "$OUT/results.json" --junit "$OUT/junit.xml" --markdown "$OUT/summary.md")
        each_line() {
          while read -r line; do
            line=${line%$'\r'}
            if [ -n "$line" ]; then args+=("${@:2}" "$line"); fi
          done <<< "$1"
        }
        each_line "$PATHS"
        each_line "$BINARIES" --llama-server
        each_line "$SERVERS" --server
        each_line "$TEMPLATES" --templates
        each_line "$BASELINE" --baseline
        each_line "$SHARD" --shard
        each_line "$ARGS"
        rm -f "$OUT/summary.md"
        code=0
        node "$GITHUB_ACTION_PATH/bin/conform.js" "${args[@]}" || code=$?
        if [ -f "$OUT/summary.md" ]; then cat "$OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$code"

    - name: Upload the report
      if: ${{ !cancelled() && inputs.artifact != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
