#!/usr/bin/env bash
# Mesh and solve one design. OpenFOAM exits with 0 after a bad mesh and after an unconverged
# solve, so both are checked here: coolfront takes any other exit status as a failed run.
set -u

fail() {
    echo "FAILED: $1" >&2
    exit "${2:-1}"
}

# Run a tool with a log of its own. Its exit status is kept, since a killed run is tried again.
step() {
    "$@" > "log.$1" 2>&1 && return
    local status=$?
    tail -n 12 "log.$1"
    fail "$1 stopped with an error. See log.$1." $status
}

last_value() {
    awk 'END { print $2 }' "postProcessing/coolant/$1/0/surfaceFieldValue.dat"
}

command -v chtMultiRegionSimpleFoam > /dev/null ||
    fail "OpenFOAM was not found. Install Debian's package openfoam, or source your own etc/bashrc."
# Debian puts the tools on the PATH, but they find their settings only through this variable.
export WM_PROJECT_DIR="${WM_PROJECT_DIR:-/usr/share/openfoam}"

python3 mesh.py || fail "no mesh could be made for this design."
step blockMesh
step checkMesh
if ! grep -q '^Mesh OK' log.checkMesh; then
    grep -F '***' log.checkMesh
    fail "the mesh did not pass checkMesh. See log.checkMesh."
fi
step splitMeshRegions -cellZones -overwrite

step chtMultiRegionSimpleFoam
grep -q 'Stopping calculation' log.chtMultiRegionSimpleFoam ||
    fail "the solution did not converge, so the flow may be unsteady. See log.chtMultiRegionSimpleFoam."

awk -v inlet="$(last_value inletHeat)" -v outlet="$(last_value outletHeat)" -v power="{{ power }}" '
    BEGIN {
        heat = inlet + outlet
        printf "The coolant carries away %.2f W of %g W.\n", heat, power
        exit !(heat > 0.995 * power && heat < 1.005 * power)
    }' || fail "the energy balance is off by more than 0.5 %."
