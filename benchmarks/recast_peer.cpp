// Times Recast's bake and Detour's routes.
//
//     recast_peer TRIANGLES ROUTES...
//
// The files hold 32-bit floats, Y up: nine to a triangle, six to a route. It prints the seconds that the bake took,
// then those for each file of routes. The agent is the one in recast.py; the rest are the defaults of Recast's demo.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <vector>

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

constexpr float CELL = 0.1f, CELL_HEIGHT = 0.05f, SLOPE = 45;
constexpr int RADIUS = 4, HEIGHT = 36, CLIMB = 8;  // In cells.
constexpr int LONGEST_PATH = 4096;

static void require(bool worked, const char* step) {
    if (worked) return;
    std::fprintf(stderr, "%s failed\n", step);
    std::exit(1);
}

static std::vector<float> read_floats(const char* path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    require(file.good(), path);
    std::vector<float> values(file.tellg() / sizeof(float));
    file.seekg(0).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float));
    return values;
}

template <typename Work>
static void print_seconds(Work work) {
    const auto started = std::chrono::steady_clock::now();
    work();
    std::printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
}

static rcCompactHeightfield* walkable_cells(rcContext& context, const std::vector<float>& corners) {
    const int vertices = corners.size() / 3, triangles = vertices / 3;
    std::vector<int> indices(vertices);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<unsigned char> areas(triangles);
    float low[3], high[3];
    int columns, rows;
    rcCalcBounds(corners.data(), vertices, low, high);
    rcCalcGridSize(low, high, CELL, &columns, &rows);

    rcHeightfield* solid = rcAllocHeightfield();
    require(rcCreateHeightfield(&context, *solid, columns, rows, low, high, CELL, CELL_HEIGHT), "heightfield");
    rcMarkWalkableTriangles(&context, SLOPE, corners.data(), vertices, indices.data(), triangles, areas.data());
    require(rcRasterizeTriangles(&context, corners.data(), areas.data(), triangles, *solid, CLIMB), "raster");
    rcFilterLowHangingWalkableObstacles(&context, CLIMB, *solid);
    rcFilterLedgeSpans(&context, HEIGHT, CLIMB, *solid);
    rcFilterWalkableLowHeightSpans(&context, HEIGHT, *solid);

    rcCompactHeightfield* open = rcAllocCompactHeightfield();
    require(rcBuildCompactHeightfield(&context, HEIGHT, CLIMB, *solid, *open), "compacting");
    rcFreeHeightField(solid);
    require(rcErodeWalkableArea(&context, RADIUS, *open), "erosion");
    return open;
}

static void bake(const std::vector<float>& corners, dtNavMesh& navmesh) {
    rcContext context(false);
    rcCompactHeightfield& open = *walkable_cells(context, corners);
    rcContourSet& outlines = *rcAllocContourSet();
    rcPolyMesh& polygons = *rcAllocPolyMesh();
    rcPolyMeshDetail& detail = *rcAllocPolyMeshDetail();
    require(rcBuildDistanceField(&context, open) && rcBuildRegions(&context, open, 0, 8 * 8, 20 * 20), "regions");
    require(rcBuildContours(&context, open, 1.3f, 120, outlines), "contours");
    require(rcBuildPolyMesh(&context, outlines, DT_VERTS_PER_POLYGON, polygons), "polygons");
    require(rcBuildPolyMeshDetail(&context, polygons, open, 6 * CELL, CELL_HEIGHT, detail), "heights");
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams tile{
        .verts = polygons.verts, .vertCount = polygons.nverts, .polys = polygons.polys, .polyFlags = polygons.flags,
        .polyAreas = polygons.areas, .polyCount = polygons.npolys, .nvp = polygons.nvp,
        .detailMeshes = detail.meshes, .detailVerts = detail.verts, .detailVertsCount = detail.nverts,
        .detailTris = detail.tris, .detailTriCount = detail.ntris,
        .walkableHeight = HEIGHT * CELL_HEIGHT, .walkableRadius = RADIUS * CELL, .walkableClimb = CLIMB * CELL_HEIGHT,
        .cs = CELL, .ch = CELL_HEIGHT, .buildBvTree = true};
    rcVcopy(tile.bmin, polygons.bmin);
    rcVcopy(tile.bmax, polygons.bmax);
    unsigned char* data;
    int size;
    require(dtCreateNavMeshData(&tile, &data, &size), "packing");
    require(dtStatusSucceed(navmesh.init(data, size, DT_TILE_FREE_DATA)), "loading");
}

static void walk(const dtNavMeshQuery& query, const float* from, const float* to) {
    static const dtQueryFilter filter;
    static const float search[3] = {0.5f, 0.6f, 0.5f};
    static dtPolyRef corridor[LONGEST_PATH];
    static float corners[3 * LONGEST_PATH];
    dtPolyRef first = 0, last = 0;
    float start[3], end[3];
    int polygons = 0, count = 0;
    query.findNearestPoly(from, search, &filter, &first, start);
    query.findNearestPoly(to, search, &filter, &last, end);
    if (!first || !last) return;
    query.findPath(first, last, start, end, &filter, corridor, &polygons, LONGEST_PATH);
    query.findStraightPath(start, end, corridor, polygons, corners, nullptr, nullptr, &count, LONGEST_PATH);
}

int main(int argc, char** argv) {
    require(argc >= 2, "reading the arguments");
    const std::vector<float> corners = read_floats(argv[1]);
    dtNavMesh navmesh;
    print_seconds([&] { bake(corners, navmesh); });
    dtNavMeshQuery query;
    require(dtStatusSucceed(query.init(&navmesh, 65535)), "query");
    for (int file = 2; file < argc; ++file) {
        const std::vector<float> ends = read_floats(argv[file]);
        print_seconds([&] {
            for (size_t at = 0; at < ends.size(); at += 6) walk(query, &ends[at], &ends[at + 3]);
        });
    }
}
