package vec

import "golang.org/x/sys/cpu"

func native() []*Kernel {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := Kernel{
		Name: "avx2",
		bits: bitsAVX2, uniforms: uniformsAVX2, normals: normalsAVX2,
		mul: mulAVX2, mulAdd: mulAddAVX2, sparseMulAdd: sparseMulAddAVX2,
		products: productsAVX2, addProducts: addProductsAVX2, subProducts: subProductsAVX2,
		centre: centreAVX2, comoments: comomentsAVX2,
		draw: drawAVX2, drawEven: drawEvenAVX2,
		affine: affineAVX2, gather: gatherAVX2, randomMaps: randomMapsAVX2, narrowMaps: narrowMapsAVX2,
		dots: dotsAVX2, addRows: addRowsAVX2, squaredNorms: squaredNormsAVX2,
		sparseDots: sparseDotsAVX2, addSparseRows: addSparseRowsAVX2,
		rankOnes: rankOnesAVX2, chainedRankOnes: chainedRankOnesAVX2, points: pointsAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []*Kernel{&avx2}
	}
	avx512 := avx2 // the draws and lookups gain nothing from wider registers
	avx512.Name = "avx512"
	avx512.bits, avx512.uniforms, avx512.normals = bitsAVX512, uniformsAVX512, normalsAVX512
	avx512.mul, avx512.mulAdd, avx512.sparseMulAdd = mulAVX512, mulAddAVX512, sparseMulAddAVX512
	avx512.products, avx512.addProducts, avx512.subProducts = productsAVX512, addProductsAVX512, subProductsAVX512
	avx512.centre, avx512.comoments = centreAVX512, comomentsAVX512
	avx512.dots, avx512.addRows, avx512.squaredNorms = dotsAVX512, addRowsAVX512, squaredNormsAVX512
	avx512.affine, avx512.rankOnes, avx512.chainedRankOnes = affineAVX512, rankOnesAVX512, chainedRankOnesAVX512
	return []*Kernel{&avx512, &avx2}
}
