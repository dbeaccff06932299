// Written by tools/coefficients.py. u is 2^-24 for float and 2^-53 for double.
// clang-format off
#pragma once

namespace jaxcomplex {

template <class T, int kSize>
struct TableOf {
  T at[kSize];
};

// 1.5707963267948966192
template <class T> struct HalfPi;
template <> struct HalfPi<float> {
  static constexpr float kWords[] = {0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f,
      0x1.98a2ep-77f};
};
template <> struct HalfPi<double> {
  static constexpr double kWords[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
      -0x1.f1976b7ed8fbcp-110, 0x1.4cf98e804177dp-164};
};

// 0.63661977236758134308
template <class T> struct TwoOverPi;
template <> struct TwoOverPi<float> {
  static constexpr float kWords[] = {0x1.45f306p-1f, 0x1.b9391p-26f, 0x1.529fc2p-52f,
      0x1.d5f47ep-78f};
};
template <> struct TwoOverPi<double> {
  static constexpr double kWords[] = {0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55,
      -0x1.6447e493ad4cep-109, 0x1.e21c820ff28b2p-163};
};

// 0.31830988618379067154
template <class T> struct OneOverPi;
template <> struct OneOverPi<float> {
  static constexpr float kWords[] = {0x1.45f306p-2f, 0x1.b9391p-27f, 0x1.529fc2p-53f,
      0x1.d5f47ep-79f};
};
template <> struct OneOverPi<double> {
  static constexpr double kWords[] = {0x1.45f306dc9c883p-2, -0x1.6b01ec5417056p-56,
      -0x1.6447e493ad4cep-110, 0x1.e21c820ff28b2p-164};
};

// 0.69314718055994530942
template <class T> struct Ln2;
template <> struct Ln2<float> {
  static constexpr float kWords[] = {0x1.62e43p-1f, -0x1.05c61p-29f, -0x1.950d88p-54f,
      0x1.d9cc02p-79f};
};
template <> struct Ln2<double> {
  static constexpr double kWords[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56,
      0x1.7b57a079a1934p-111, -0x1.ace93a4ebe5d1p-165};
};

// 1.4426950408889634074
template <class T> struct Log2E;
template <> struct Log2E<float> {
  static constexpr float kWords[] = {0x1.715476p+0f, 0x1.4ae0cp-26f, -0x1.e8883p-52f,
      0x1.ffb41ap-77f};
};
template <> struct Log2E<double> {
  static constexpr double kWords[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56,
      -0x1.60bb8a5442ab9p-110, -0x1.4b52d3ba6d74dp-166};
};

// 0.43429448190325182765
template <class T> struct Log10E;
template <> struct Log10E<float> {
  static constexpr float kWords[] = {0x1.bcb7b2p-2f, -0x1.5b235ep-27f, -0x1.cd5954p-54f,
      -0x1.155414p-79f};
};
template <> struct Log10E<double> {
  static constexpr double kWords[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57,
      0x1.ee191f71a3012p-112, 0x1.7268808e8fcb5p-167};
};

// 0.46364760900080611621
template <class T> struct AtanHalf;
template <> struct AtanHalf<float> {
  static constexpr float kWords[] = {0x1.dac67p-2f, 0x1.586ed4p-28f, -0x1.2ea406p-55f,
      -0x1.dd09a2p-80f};
};
template <> struct AtanHalf<double> {
  static constexpr double kWords[] = {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56,
      -0x1.5cbf247afa9e3p-111, -0x1.9e320ff1d30e9p-165};
};

// pi/4 and atan(1/2) in multiples of 4u, the fraction that both lack, and what is left
template <class T> struct ShortTurns;
template <> struct ShortTurns<float> {
  static constexpr float kWords[] = {0x1.9226e8p-1f, 0x1.dacefp-2f, -0x1.254276p-14f,
      -0x1.70b5fep-34f};
};
template <> struct ShortTurns<double> {
  static constexpr double kWords[] = {0x1.921fb5444229p-1, 0x1.dac670561aeep-2,
      0x1.ad20286041dep-42, -0x1.385cea3e7c5e3p-67};
};

// expm1(r) / r; relative error 0.0079u and 0.0027u
template <class T> struct Expm1Fit;
template <> struct Expm1Fit<float> {
  static constexpr int kTerms = 7, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p+0f, 0x1p-1f, 0x1.555554p-3f, 0x1.5554fp-5f, 0x1.111308p-7f,
      0x1.6d437cp-10f, 0x1.9e07cep-13f};
  static constexpr float kLo[] = {0x0p+0f, 0x0p+0f};
};
template <> struct Expm1Fit<double> {
  static constexpr int kTerms = 12, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p+0, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554cp-5,
      0x1.111111110f651p-7, 0x1.6c16c16c1b329p-10, 0x1.a01a01b00639bp-13, 0x1.a01a018b44b09p-16,
      0x1.71ddf805eadd7p-19, 0x1.27e5197a9476dp-22, 0x1.af5f40f356b63p-26, 0x1.1f10519a1dc05p-29};
  static constexpr double kLo[] = {0x0p+0, 0x0p+0};
};

// expm1(r) / r; relative error 0.00013u and 0.0027u
template <class T> struct Expm1HighFit;
template <> struct Expm1HighFit<float> {
  static constexpr int kTerms = 8, kDoubleWords = 3;
  static constexpr float kHi[] = {0x1p+0f, 0x1p-1f, 0x1.555556p-3f, 0x1.555556p-5f, 0x1.1110b2p-7f,
      0x1.6c14cep-10f, 0x1.a16ed4p-13f, 0x1.a34be4p-16f};
  static constexpr float kLo[] = {0x0p+0f, 0x0p+0f, -0x1.180192p-28f};
};
template <> struct Expm1HighFit<double> {
  static constexpr int kTerms = 12, kDoubleWords = 3;
  static constexpr double kHi[] = {0x1p+0, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554cp-5,
      0x1.111111110f659p-7, 0x1.6c16c16c1b33p-10, 0x1.a01a01b003749p-13, 0x1.a01a018b40b87p-16,
      0x1.71ddf80c329b4p-19, 0x1.27e51986019abp-22, 0x1.af5f36e8a378p-26, 0x1.1f103c7c64fefp-29};
  static constexpr double kLo[] = {0x0p+0, 0x0p+0, -0x1.ed53d004c46e7p-63};
};

// sin(r) / r, in r^2; relative error 0.0034u and 0.04u
template <class T> struct SineFit;
template <> struct SineFit<float> {
  static constexpr int kTerms = 5, kDoubleWords = 1;
  static constexpr float kHi[] = {0x1p+0f, -0x1.555556p-3f, 0x1.111162p-7f, -0x1.a045dcp-13f,
      0x1.77224ep-19f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct SineFit<double> {
  static constexpr int kTerms = 7, kDoubleWords = 1;
  static constexpr double kHi[] = {0x1p+0, -0x1.5555555555546p-3, 0x1.111111110f426p-7,
      -0x1.a01a019b88575p-13, 0x1.71de35011f96fp-19, -0x1.ae5e0976720e2p-26, 0x1.5d7818d22395ep-33};
  static constexpr double kLo[] = {0x0p+0};
};

// sin(r) / r, in r^2; relative error 0.00012u and 2.5e-5u
template <class T> struct SineHighFit;
template <> struct SineHighFit<float> {
  static constexpr int kTerms = 5, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p+0f, -0x1.555556p-3f, 0x1.111108p-7f, -0x1.a00f44p-13f,
      0x1.6cc57ap-19f};
  static constexpr float kLo[] = {0x0p+0f, 0x1.69754ep-28f};
};
template <> struct SineHighFit<double> {
  static constexpr int kTerms = 8, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p+0, -0x1.5555555555555p-3, 0x1.111111111110ap-7,
      -0x1.a01a01a018863p-13, 0x1.71de3a5307ef3p-19, -0x1.ae645258817c6p-26, 0x1.612069e7696adp-33,
      -0x1.aa90d371ad34cp-41};
  static constexpr double kLo[] = {0x0p+0, -0x1.496283f3bce9dp-57};
};

// (1 - cos(r)) / r^2, in r^2; relative error 0.015u and 0.0049u
template <class T> struct VersineFit;
template <> struct VersineFit<float> {
  static constexpr int kTerms = 4, kDoubleWords = 1;
  static constexpr float kHi[] = {0x1p-1f, -0x1.55554ep-5f, 0x1.6c0e4ap-10f, -0x1.9a713cp-16f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct VersineFit<double> {
  static constexpr int kTerms = 7, kDoubleWords = 1;
  static constexpr double kHi[] = {0x1p-1, -0x1.5555555555552p-5, 0x1.6c16c16c15ecap-10,
      -0x1.a01a019def011p-16, 0x1.27e4f8e30697ep-22, -0x1.1eea76f43673cp-29, 0x1.8ff2344c485b4p-37};
  static constexpr double kLo[] = {0x0p+0};
};

// (1 - cos(r)) / r^2, in r^2; relative error 2.9e-5u and 3.4e-6u
template <class T> struct VersineHighFit;
template <> struct VersineHighFit<float> {
  static constexpr int kTerms = 5, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p-1f, -0x1.555556p-5f, 0x1.6c16bcp-10f, -0x1.a01372p-16f,
      0x1.24a396p-22f};
  static constexpr float kLo[] = {0x0p+0f, 0x1.5bf084p-30f};
};
template <> struct VersineHighFit<double> {
  static constexpr int kTerms = 8, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p-1, -0x1.5555555555555p-5, 0x1.6c16c16c16c14p-10,
      -0x1.a01a01a0196e4p-16, 0x1.27e4fb7695c65p-22, -0x1.1eed8d4a5e916p-29, 0x1.9393ee478e1cap-37,
      -0x1.ab1426d799e1dp-45};
  static constexpr double kLo[] = {0x0p+0, -0x1.52baeaa1a2bdfp-59};
};

// sinh(r) / r, in r^2; relative error 0.00088u and 0.0024u
template <class T> struct SinhFit;
template <> struct SinhFit<float> {
  static constexpr int kTerms = 4, kDoubleWords = 1;
  static constexpr float kHi[] = {0x1p+0f, 0x1.555556p-3f, 0x1.110fep-7f, 0x1.a293bcp-13f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct SinhFit<double> {
  static constexpr int kTerms = 6, kDoubleWords = 1;
  static constexpr double kHi[] = {0x1p+0, 0x1.5555555555559p-3, 0x1.111111110f64dp-7,
      0x1.a01a01b008a7bp-13, 0x1.71ddf7fe8fb66p-19, 0x1.af5f4f144ee81p-26};
  static constexpr double kLo[] = {0x0p+0};
};

// cosh(r), in r^2; relative error 0.0017u and 7.6e-6u
template <class T> struct CoshFit;
template <> struct CoshFit<float> {
  static constexpr int kTerms = 4, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p+0f, 0x1p-1f, 0x1.5554e4p-5f, 0x1.6d515ap-10f};
  static constexpr float kLo[] = {0x0p+0f, 0x0p+0f};
};
template <> struct CoshFit<double> {
  static constexpr int kTerms = 7, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p+0, 0x1p-1, 0x1.5555555555558p-5, 0x1.6c16c16c1500ap-10,
      0x1.a01a01ad77c81p-16, 0x1.27e4cc244cecdp-22, 0x1.1f8bbb3f11455p-29};
  static constexpr double kLo[] = {0x0p+0, 0x0p+0};
};

// atanh(s) / s, in s^2; relative error 0.049u and 0.0013u
template <class T> struct AtanhFit;
template <> struct AtanhFit<float> {
  static constexpr int kTerms = 4, kDoubleWords = 1;
  static constexpr float kHi[] = {0x1p+0f, 0x1.5555b6p-2f, 0x1.99293ep-3f, 0x1.370984p-3f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct AtanhFit<double> {
  static constexpr int kTerms = 9, kDoubleWords = 1;
  static constexpr double kHi[] = {0x1p+0, 0x1.555555555554fp-2, 0x1.999999999c1d3p-3,
      0x1.24924921dc39p-3, 0x1.c71c749866581p-4, 0x1.745c4897e8d04p-4, 0x1.3b36106a65186p-4,
      0x1.0dc6132d17c27p-4, 0x1.1ba85dadd67d9p-4};
  static constexpr double kLo[] = {0x0p+0};
};

// atanh(s) / s, in s^2; relative error 0.00041u and 1.2e-5u
template <class T> struct AtanhHighFit;
template <> struct AtanhHighFit<float> {
  static constexpr int kTerms = 5, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p+0f, 0x1.555554p-2f, 0x1.999becp-3f, 0x1.23e6bep-3f,
      0x1.eddd56p-4f};
  static constexpr float kLo[] = {0x0p+0f, 0x1.48a3d2p-30f};
};
template <> struct AtanhHighFit<double> {
  static constexpr int kTerms = 10, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p+0, 0x1.5555555555555p-2, 0x1.9999999999902p-3,
      0x1.249249249edcap-3, 0x1.c71c71b6b88c1p-4, 0x1.745d1d50681bfp-4, 0x1.3b125967a1e0bp-4,
      0x1.114001d3d8574p-4, 0x1.da36460562303p-5, 0x1.0322324c0b945p-4};
  static constexpr double kLo[] = {0x0p+0, 0x1.a455e17f0e726p-56};
};

// atan(t) / t, in t^2; relative error 0.0029u and 0.046u
template <class T> struct AtanFit;
template <> struct AtanFit<float> {
  static constexpr int kTerms = 5, kDoubleWords = 1;
  static constexpr float kHi[] = {0x1p+0f, -0x1.55555p-2f, 0x1.9992dap-3f, -0x1.234238p-3f,
      0x1.93346ap-4f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct AtanFit<double> {
  static constexpr int kTerms = 9, kDoubleWords = 1;
  static constexpr double kHi[] = {0x1p+0, -0x1.55555555554bfp-2, 0x1.9999999973f24p-3,
      -0x1.2492490a99d35p-3, 0x1.c71c605fd3fecp-4, -0x1.7459d9d234accp-4, 0x1.3ab92c4456078p-4,
      -0x1.0b468755bf91cp-4, 0x1.794d10774ae7ep-5};
  static constexpr double kLo[] = {0x0p+0};
};

// atan(t) / t, in t^2; relative error 3.8e-5u and 8.8e-6u
template <class T> struct AtanHighFit;
template <> struct AtanHighFit<float> {
  static constexpr int kTerms = 6, kDoubleWords = 2;
  static constexpr float kHi[] = {0x1p+0f, -0x1.555556p-2f, 0x1.99996ap-3f, -0x1.248492p-3f,
      0x1.c39e7ap-4f, -0x1.3fba18p-4f};
  static constexpr float kLo[] = {0x0p+0f, 0x1.8c28aap-27f};
};
template <> struct AtanHighFit<double> {
  static constexpr int kTerms = 11, kDoubleWords = 2;
  static constexpr double kHi[] = {0x1p+0, -0x1.5555555555555p-2, 0x1.9999999999959p-3,
      -0x1.249249248e104p-3, 0x1.c71c71c2b7361p-4, -0x1.745d15f4342b3p-4, 0x1.3b1372643fdd8p-4,
      -0x1.11098fad1464cp-4, 0x1.e0ba0f3f3546ap-5, -0x1.a0df17eed058bp-5, 0x1.1f624dfc0d71cp-5};
  static constexpr double kLo[] = {0x0p+0, -0x1.2a03c5acb33d7p-56};
};

// exprel(z), up to 0.125
template <class T> struct ExprelSeries;
template <> struct ExprelSeries<float> {
  static constexpr int kTerms = 6, kDoubleWords = 0;
  static constexpr float kHi[] = {0x1p+0f, 0x1p-1f, 0x1.555556p-3f, 0x1.555556p-5f, 0x1.111112p-7f,
      0x1.6c16c2p-10f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct ExprelSeries<double> {
  static constexpr int kTerms = 11, kDoubleWords = 0;
  static constexpr double kHi[] = {0x1p+0, 0x1p-1, 0x1.5555555555555p-3, 0x1.5555555555555p-5,
      0x1.1111111111111p-7, 0x1.6c16c16c16c17p-10, 0x1.a01a01a01a01ap-13, 0x1.a01a01a01a01ap-16,
      0x1.71de3a556c734p-19, 0x1.27e4fb7789f5cp-22, 0x1.ae64567f544e4p-26};
  static constexpr double kLo[] = {0x0p+0};
};

// exprel'(z), up to 0.125
template <class T> struct ExprelSlopeSeries;
template <> struct ExprelSlopeSeries<float> {
  static constexpr int kTerms = 6, kDoubleWords = 0;
  static constexpr float kHi[] = {0x1p-1f, 0x1.555556p-2f, 0x1p-3f, 0x1.111112p-5f, 0x1.c71c72p-8f,
      0x1.381382p-10f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct ExprelSlopeSeries<double> {
  static constexpr int kTerms = 11, kDoubleWords = 0;
  static constexpr double kHi[] = {0x1p-1, 0x1.5555555555555p-2, 0x1p-3, 0x1.1111111111111p-5,
      0x1.c71c71c71c71cp-8, 0x1.3813813813814p-10, 0x1.6c16c16c16c17p-13, 0x1.71de3a556c734p-16,
      0x1.4ce19ae67b348p-19, 0x1.0cfeb60f94b0ep-22, 0x1.8a86a49f629d1p-26};
  static constexpr double kLo[] = {0x0p+0};
};

// sinc(z), in z^2, up to 0.0625
template <class T> struct SincSeries;
template <> struct SincSeries<float> {
  static constexpr int kTerms = 5, kDoubleWords = 0;
  static constexpr float kHi[] = {0x1p+0f, -0x1.a51a66p+0f, 0x1.9f9cb4p-1f, -0x1.86a8e4p-3f,
      0x1.ac6806p-6f};
  static constexpr float kLo[] = {0x0p+0f};
};
template <> struct SincSeries<double> {
  static constexpr int kTerms = 9, kDoubleWords = 0;
  static constexpr double kHi[] = {0x1p+0, -0x1.a51a6625307d3p+0, 0x1.9f9cb402bc46cp-1,
      -0x1.86a8e4720db67p-3, 0x1.ac6805cf350a6p-6, -0x1.33816aa4607abp-9, 0x1.374719fab3915p-13,
      -0x1.d42498d1ce099p-18, 0x1.0fc992ff39e13p-22};
  static constexpr double kLo[] = {0x0p+0};
};

// sinc'(z) / z, in z^2, up to 0.0625
template <class T> struct SincSlopeSeries;
template <> struct SincSlopeSeries<float> {
  static constexpr int kTerms = 5, kDoubleWords = 1;
  static constexpr float kHi[] = {-0x1.a51a66p+1f, 0x1.9f9cb4p+1f, -0x1.24feacp+0f, 0x1.ac6806p-3f,
      -0x1.8061c6p-6f};
  static constexpr float kLo[] = {-0x1.2983eap-26f};
};
template <> struct SincSlopeSeries<double> {
  static constexpr int kTerms = 9, kDoubleWords = 1;
  static constexpr double kHi[] = {-0x1.a51a6625307d3p+1, 0x1.9f9cb402bc46cp+1,
      -0x1.24feab558a48dp+0, 0x1.ac6805cf350a6p-3, -0x1.8061c54d78996p-6, 0x1.d2eaa6f80d5ap-10,
      -0x1.99a005b794486p-14, 0x1.0fc992ff39e13p-18, -0x1.1a5c8a4f71dddp-23};
  static constexpr double kLo[] = {-0x1.1873d8912200cp-54};
};

// Four words of 2^(32 row) 2/pi modulo 4, for each row
template <class T> struct TurnWords;
template <> struct TurnWords<double> {
  static constexpr TableOf<double, 128> kEntries = {0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55,
      -0x1.6447e493ad4cep-109, 0x1.e21c820ff28b2p-163, -0x1.b1bbead603d8bp+0, 0x1.f47d4d377036ep-54,
      -0x1.d6a66c3bc6fbep-108, -0x1.ae9c5421443aap-168, 0x1.fc2757d1f534ep+0,
      -0x1.1f924eb53361ep-55, 0x1.c820ff28b1d5fp-111, -0x1.443a9e48db91cp-168, 0x1.f534ddc0db629p+0,
      0x1.664f10e4107f9p-54, 0x1.163abdebbc562p-108, -0x1.236e4716f6c8bp-162, 0x1.b6c52b3278872p-1,
      0x1.07f9458eaf7afp-58, -0x1.d4f246dc8e2dfp-115, 0x1.374b801924bbbp-170, 0x1.3c439041fe516p+0,
      0x1.d5ef5de2b0db9p-55, 0x1.1b8e909374b8p-110, 0x1.924bba8274648p-166, 0x1.fe5163abdebbcp+0,
      0x1.586dc91b8e909p-54, 0x1.ba5c00c925dd4p-109, 0x1.3a32439fc3bd6p-165, -0x1.0a21d4f246dc9p-3,
      0x1.d2126e9700325p-59, -0x1.a22bec5cdbc6p-113, -0x1.e214e34ed658cp-168, 0x1.b7246e3a424ddp+0,
      0x1.700324977504fp-55, -0x1.cdbc603c429c7p-109, 0x1.894d39f74411bp-163, -0x1.bdb22d1ff9b6dp+0,
      -0x1.15f62e6de301ep-56, -0x1.0a71a76b2c609p-111, 0x1.1046bea5d7689p-165, 0x1.924bba8274648p-6,
      0x1.cfe1deb1cb12ap-60, -0x1.63045df7282b4p-114, -0x1.44bb7b16638fep-168,
      -0x1.f62e6de301e21p+0, -0x1.38d3b5963045ep-54, 0x1.1afa975da2427p-111, 0x1.338e04d68befdp-165,
      0x1.fc3bd63962535p-1, -0x1.822efb9415a29p-57, 0x1.a24274ce38136p-111, -0x1.741037d8cdc54p-165,
      0x1.62534e7dd1047p-1, -0x1.0568a25dbd8b3p-55, -0x1.c7eca5d040df6p-111,
      -0x1.9b8a719f2b318p-166, -0x1.177dca0ad144cp+0, 0x1.213a671c09ad1p-54, 0x1.f7e413991d63ap-108,
      -0x1.f2b3182d8dee8p-162, 0x1.2ebb4484e99c7p+0, 0x1.35a2fbf209cc9p-59, -0x1.4e33e566305b2p-115,
      0x1.08bf177bf2507p-169, 0x1.d338e04d68bfp-1, -0x1.bec66e29c67cbp-56, 0x1.9cfa4e422fc5ep-111,
      -0x1.036be27003b4p-167, -0x1.4ba081bec66e3p+0, 0x1.8e60d4ce7d272p-54, 0x1.17e2ef7e4a0ecp-110,
      0x1.ff897ffde0598p-164, 0x1.3991d63983534p+0, -0x1.82d8dee81d108p-54, -0x1.b5f13801da001p-110,
      0x1.e05980fef2f12p-164, 0x1.835339f49c846p+0, -0x1.d1081b5f13802p-58, 0x1.2fffbc0b301fep-113,
      -0x1.a1dce94beb25cp-169, 0x1.3908bf177bf25p-1, 0x1.d8ffc4bffef03p-59, -0x1.9fc04343b9d29p-114,
      -0x1.f592e092c9813p-168, -0x1.081b5f13801dap-2, -0x1.0fd33f8086877p-67,
      -0x1.d297d64b824b2p-122, -0x1.8130d834f648bp-176, -0x1.c00ed00043f4dp-1,
      0x1.fde5e2316b415p-61, -0x1.2e092c98130d8p-116, -0x1.a7b24585ce04dp-171,
      -0x1.0fd33f8086877p-3, -0x1.d297d64b824b2p-58, -0x1.8130d834f648bp-112,
      -0x1.738132c3402bap-169, -0x1.0d0ee74a5f593p-4, 0x1.f6d367ecf27cbp-60, 0x1.36e9e8c7ecd3dp-117,
      -0x1.00ae9456c229cp-171, -0x1.4beb25c12593p-1, -0x1.30d834f648b0cp-56, 0x1.8fd9a797fa8b6p-110,
      -0x1.5b08a7028341dp-165, -0x1.25930261b069fp-1, 0x1.b74f463f669e6p-56,
      -0x1.5d28ad8453814p-116, -0x1.a0e84c2f8c608p-172, -0x1.b069ec9161738p-1,
      -0x1.32c3402ba515bp-57, -0x1.14e050683a131p-114, 0x1.0739f78a5292fp-168,
      -0x1.61738132c3403p-1, 0x1.16ba93dd63f5fp-55, 0x1.7c5ecf41ce7dep-110, 0x1.4a525d4d7f6bfp-165,
      -0x1.61a015d28ad84p+0, -0x1.4e050683a130cp-54, 0x1.ce7de294a4baap-110,
      -0x1.404a04ee072a3p-164, 0x1.7527bac7ebe5fp+0, 0x1.7b3d0739f78a5p-56, 0x1.497535fdafd89p-111,
      -0x1.ca8bdea7f33eep-170, -0x1.41a0e84c2f8c6p-4, -0x1.0eb5ada2b2809p-61,
      -0x1.0277039517bd5p-115, 0x1.98237e3db5d6p-175};
};

}  // namespace jaxcomplex
