// pendulum.toy with an adjoint written by hand. Prints the result, and the milliseconds of all steps.
#include "clock.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { Ticks = 20000 };
static const double h = 0.001;
typedef struct {
  double gravity, drag, wall;
} Pendulum;
typedef struct {
  double angle, speed, sine, cosine;
} Stage;
static Stage tape[Ticks][4];

// Toy's random(seed).
static double draw(uint64_t seed) {
  uint64_t z = ((seed << 32) + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

static double findCostAndGradient(Pendulum p, Pendulum *g) {
  const double reach[4] = {0, h / 2, h / 2, h};
  const double weight[4] = {h / 6, h / 3, h / 3, h / 6};
  double angle = 2, speed = 0, total = 0;
  for (int t = 0; t < Ticks; ++t) {
    double turn = 0, push = 0, nextAngle = angle, nextSpeed = speed;
    for (int k = 0; k < 4; ++k) {
      double a = angle + reach[k] * turn;
      Stage s = tape[t][k] = (Stage){a, speed + reach[k] * push, sin(a), cos(a)};
      turn = s.speed;
      push = -p.gravity * s.sine - p.drag * s.speed - (a < -0.5 ? p.wall * (a + 0.5) : 0);
      nextAngle += weight[k] * turn;
      nextSpeed += weight[k] * push;
    }
    angle = nextAngle;
    speed = nextSpeed;
    total += h * angle * angle;
  }

  double dAngle = 0, dSpeed = 0;
  *g = (Pendulum){0, 0, 0};
  for (int t = Ticks - 1; t >= 0; --t) {
    dAngle += 2 * h * angle;
    double dTurn = 0, dPush = 0, earlierAngle = dAngle, earlierSpeed = dSpeed;
    for (int k = 3; k >= 0; --k) {
      Stage s = tape[t][k];
      dTurn += weight[k] * dAngle;
      dPush += weight[k] * dSpeed;
      double da = -dPush * (p.gravity * s.cosine + (s.angle < -0.5 ? p.wall : 0));
      double ds = dTurn - dPush * p.drag;
      g->gravity -= dPush * s.sine;
      g->drag -= dPush * s.speed;
      g->wall -= s.angle < -0.5 ? dPush * (s.angle + 0.5) : 0;
      earlierAngle += da;
      earlierSpeed += ds;
      dTurn = reach[k] * da;
      dPush = reach[k] * ds;
    }
    dAngle = earlierAngle;
    dSpeed = earlierSpeed;
    angle = tape[t][0].angle;
  }
  return total;
}

int main(int argc, char **argv) {
  long steps = argc > 1 ? atol(argv[1]) : 1;
  Pendulum p = {9 + draw(1), 0.1 + 0.1 * draw(2), 40 + 10 * draw(3)}, g;
  double cost = 0;
  double start = getMilliseconds();
  for (long step = 0; step < steps; ++step) {
    cost = findCostAndGradient(p, &g);
    p = (Pendulum){p.gravity - 1e-5 * g.gravity, p.drag - 1e-5 * g.drag, p.wall - 1e-5 * g.wall};
  }
  printf("%f %f\n", cost, getMilliseconds() - start);
}
